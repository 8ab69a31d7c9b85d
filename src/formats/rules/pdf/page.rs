//! One page's glyphs, gathered into runs. Distances are in units of the font's size.

use pdf_extract::{ColorSpace, MediaBox, OutputDev, OutputError, Path, PathOp, Transform};

use crate::formats::rules::layout::{self, Run, SAME_LINE};
use crate::formats::rules::paragraph::tidy;

const WORD_GAP: f64 = 0.15;
const CELL_GAP: f64 = 1.3;
/// A line that is this far above the baseline strikes the text out.
const STRIKE_HEIGHT: std::ops::Range<f64> = 0.15..0.45;
const MAX_RULE_THICKNESS_PT: f64 = 1.5;

#[derive(Default)]
pub struct Page {
    glyphs: Vec<Run>,
    rules: Vec<Rule>,
}

/// A thin level line.
struct Rule {
    left: f64,
    right: f64,
    y: f64,
}

impl Page {
    pub fn into_runs(mut self, number: u32) -> Vec<Run> {
        self.rules.sort_by(|a, b| a.y.total_cmp(&b.y));
        let mut runs = Vec::new();
        let mut open: Option<Run> = None;
        for mut glyph in std::mem::take(&mut self.glyphs) {
            let blank = glyph.text.trim().is_empty();
            if self.is_struck_out(&glyph) {
                glyph.text.clear();
            }
            match &mut open {
                Some(run) if blank => run.text.push(' '),
                Some(run) if continues(run, &glyph) => extend(run, &glyph),
                None if blank => {}
                _ => close(&mut runs, open.replace(Run { page: Some(number), ..glyph })),
            }
        }
        close(&mut runs, open);
        runs
    }

    /// An amended edition shows what it deleted, and that is no longer the rule.
    fn is_struck_out(&self, glyph: &Run) -> bool {
        let height = |rule: &Rule| (glyph.y - rule.y) / glyph.size;
        let first = self.rules.partition_point(|rule| height(rule) >= STRIKE_HEIGHT.end);
        let mut level =
            self.rules.iter().skip(first).take_while(|r| STRIKE_HEIGHT.contains(&height(r)));
        level.any(|rule| (rule.left..rule.right).contains(&glyph.left.midpoint(glyph.right)))
    }

    fn note_rules(&mut self, to_page: &Transform, path: &Path) {
        let mut pen = (0.0, 0.0);
        for op in &path.ops {
            let (from, to) = match *op {
                PathOp::Rect(x, y, width, height) => ((x, y), (x + width, y + height)),
                PathOp::LineTo(x, y) if path.ops.len() <= 5 => {
                    (std::mem::replace(&mut pen, (x, y)), (x, y))
                }
                PathOp::MoveTo(x, y) => {
                    pen = (x, y);
                    continue;
                }
                _ => continue,
            };
            let [a, b] = [from, to].map(|point| to_page.transform_point(point.into()));
            if (a.y - b.y).abs() <= MAX_RULE_THICKNESS_PT {
                self.rules.push(Rule {
                    left: a.x.min(b.x),
                    right: a.x.max(b.x),
                    y: -a.y.midpoint(b.y),
                });
            }
        }
    }
}

fn continues(run: &Run, glyph: &Run) -> bool {
    let size = run.size.max(glyph.size);
    (glyph.y - run.y).abs() < SAME_LINE * size
        && (-1.0..CELL_GAP).contains(&((glyph.left - run.right) / size))
}

fn extend(run: &mut Run, glyph: &Run) {
    if glyph.left - run.right > WORD_GAP * glyph.size {
        run.text.push(' ');
    }
    run.text.push_str(&glyph.text);
    run.right = glyph.right;
    run.size = run.size.max(glyph.size);
}

fn close(runs: &mut Vec<Run>, run: Option<Run>) {
    if let Some(run) = run {
        layout::push(runs, Run { text: tidy(&run.text), ..run });
    }
}

type Done = Result<(), OutputError>;

impl OutputDev for Page {
    fn output_character(
        &mut self,
        at: &Transform,
        width: f64,
        _: f64,
        size: f64,
        text: &str,
    ) -> Done {
        let (left, y) = (at.m31, -at.m32);
        let right = left + width * size * at.m11.hypot(at.m12);
        let size = (size * at.m21.hypot(at.m22)).abs();
        // Text that is not level is a watermark, or a note up the margin.
        let level = at.m12.abs() < 0.1 * at.m11.abs();
        if level && size.is_normal() && (right + y).is_finite() {
            self.glyphs.push(Run { text: text.into(), page: None, left, right, y, size });
        }
        Ok(())
    }

    fn stroke(&mut self, to_page: &Transform, _: &ColorSpace, _: &[f64], path: &Path) -> Done {
        self.note_rules(to_page, path);
        Ok(())
    }

    fn fill(&mut self, to_page: &Transform, _: &ColorSpace, _: &[f64], path: &Path) -> Done {
        self.note_rules(to_page, path);
        Ok(())
    }

    fn begin_page(&mut self, _: u32, _: &MediaBox, _: Option<(f64, f64, f64, f64)>) -> Done {
        Ok(())
    }

    fn end_page(&mut self) -> Done {
        Ok(())
    }

    fn begin_word(&mut self) -> Done {
        Ok(())
    }

    fn end_word(&mut self) -> Done {
        Ok(())
    }

    fn end_line(&mut self) -> Done {
        Ok(())
    }
}
