//! Paragraphs, headings and table rows, from where the text stands on the page.
//!
//! Runs are taken in the order they were written, which keeps columns and table cells whole.
//! Distances are in units of the font's size.

use std::collections::HashMap;

use super::paragraph::{self, CELL_BORDER, EMPTY_CELL, Paragraph, Role};
use super::{furniture, label};

/// Baselines further apart than this have a gap between them.
const MAX_LEADING: f64 = 1.9;
/// Paragraphs stand this much further apart than the lines in them.
const PARAGRAPH_SPACING: f64 = 1.25;
/// Baselines closer than this are one line.
pub const SAME_LINE: f64 = 0.45;
/// A font this much larger than the body's is a heading's.
const HEADING_SCALE: f64 = 1.12;
const MAX_HEADING_BYTES: usize = 120;
/// Anything taller is a column of the page.
const MAX_CELL_LINES: usize = 12;
/// Generous, so that a wrapped line is not taken for a short one.
const LETTER_WIDTH: f64 = 0.7;

/// Text on one baseline, with no wide gap in it. `y` grows down the page.
#[derive(Clone, Debug)]
pub struct Run {
    pub text: String,
    pub page: Option<u32>,
    pub left: f64,
    pub right: f64,
    pub y: f64,
    pub size: f64,
}

impl Run {
    fn is_before(&self, next: &Self) -> bool {
        self.page == next.page
            && (next.y - self.y).abs() < SAME_LINE * self.size.max(next.size)
            && next.left > self.left
    }

    fn has_size_of(&self, other: &Self) -> bool {
        self.size.max(other.size) < HEADING_SCALE * self.size.min(other.size)
    }

    fn is_just_above(&self, next: &Self) -> bool {
        self.page == next.page && (SAME_LINE..MAX_LEADING).contains(&self.leading_to(next))
    }

    fn leading_to(&self, next: &Self) -> f64 {
        (next.y - self.y) / self.size
    }
}

/// Adds a run. A label that hangs in the margin joins the text beside it.
pub fn push(runs: &mut Vec<Run>, run: Run) {
    let is_label = |text| {
        let rest = label::after_label(text);
        rest.is_some_and(|rest| rest.is_empty() || label::after_label(rest) == Some(""))
    };
    match runs.last_mut() {
        _ if run.text.is_empty() => {}
        Some(last) if last.is_before(&run) && is_label(&last.text.clone()) => {
            *last = Run { text: format!("{} {}", last.text, run.text), left: last.left, ..run };
        }
        _ => runs.push(run),
    }
}

pub fn paragraphs(runs: Vec<Run>) -> Vec<Paragraph> {
    let runs = furniture::without(runs);
    let mut writer = Writer::new(&runs);
    for row in blocks(&runs).chunk_by(Block::is_beside) {
        match row {
            [block] => block.runs.iter().for_each(|run| writer.line(run)),
            cells => writer.row(cells),
        }
    }
    writer.end_paragraph();
    writer.paragraphs
}

/// Lines that stand close, one under another: some paragraphs, or one cell of a table.
struct Block<'a> {
    runs: Vec<&'a Run>,
    first: &'a Run,
    last: &'a Run,
    left: f64,
    right: f64,
}

impl<'a> Block<'a> {
    fn new(run: &'a Run) -> Self {
        Self { runs: vec![run], first: run, last: run, left: run.left, right: run.right }
    }

    fn add(&mut self, run: &'a Run) {
        self.runs.push(run);
        (self.last, self.left, self.right) =
            (run, self.left.min(run.left), self.right.max(run.right));
    }

    fn is_beside(&self, next: &Self) -> bool {
        let slack = self.last.size;
        self.last.page == next.first.page
            && next.left >= self.right
            && next.first.y < self.last.y + slack
            && next.last.y > self.first.y - slack
            && self.runs.len().max(next.runs.len()) <= MAX_CELL_LINES
    }

    fn text(&self) -> String {
        let mut text = String::new();
        self.runs.iter().for_each(|run| paragraph::unwrap_onto(&mut text, &run.text));
        text
    }
}

fn blocks(runs: &[Run]) -> Vec<Block<'_>> {
    let mut blocks: Vec<Block> = Vec::new();
    for (at, run) in runs.iter().enumerate() {
        let neighbour = runs.get(at + 1).filter(|next| run.is_before(next));
        let cell_before = match blocks.as_slice() {
            [.., before, last] if before.is_beside(last) => Some(before.right),
            _ => None,
        };
        let continued = blocks.last_mut().filter(|block| {
            block.last.is_just_above(run)
                && run.left < block.right
                && run.right > block.left
                && neighbour
                    .is_none_or(|neighbour| cell_before.is_some() && block.right <= neighbour.left)
                && cell_before.is_none_or(|border| run.left >= border)
        });
        match continued {
            Some(block) => block.add(run),
            None => blocks.push(Block::new(run)),
        }
    }
    blocks
}

struct Writer<'a> {
    paragraphs: Vec<Paragraph>,
    text: String,
    /// The first and last lines of the open paragraph.
    open: Option<(&'a Run, &'a Run)>,
    body_size: f64,
    margins: HashMap<Option<u32>, f64>,
    /// Lines further apart than this are in different paragraphs.
    max_leading: f64,
    /// The right edges of the open table's columns.
    columns: Vec<f64>,
}

impl<'a> Writer<'a> {
    fn new(runs: &[Run]) -> Self {
        let mut margins = HashMap::new();
        for run in runs {
            let margin = margins.entry(run.page).or_insert(run.right);
            *margin = run.right.max(*margin);
        }
        let sizes = runs.iter().map(|run| (run.size, run.text.len()));
        let pairs = runs.iter().zip(runs.iter().skip(1)).filter(|(a, b)| a.is_just_above(b));
        let leadings = pairs.map(|(a, b)| (a.leading_to(b), a.text.len()));
        Self {
            paragraphs: Vec::new(),
            text: String::new(),
            open: None,
            body_size: median(sizes.collect()).unwrap_or(1.0),
            margins,
            max_leading: median(leadings.collect())
                .map_or(MAX_LEADING, |usual| usual * PARAGRAPH_SPACING),
            columns: Vec::new(),
        }
    }

    fn line(&mut self, run: &'a Run) {
        self.columns.clear();
        if self.open.is_some_and(|(_, last)| self.breaks(last, run)) {
            self.end_paragraph();
        }
        paragraph::unwrap_onto(&mut self.text, &run.text);
        self.open = Some((self.open.map_or(run, |(first, _)| first), run));
    }

    fn breaks(&self, last: &Run, next: &Run) -> bool {
        if !last.has_size_of(next) {
            return true;
        }
        let word = next.text.chars().take_while(|&c| c != ' ').count() + 1;
        let room = self.margins.get(&last.page).map_or(0.0, |margin| margin - last.right);
        let short = room > word as f64 * LETTER_WIDTH * next.size;
        let gap = if last.page == next.page {
            !(SAME_LINE..self.max_leading).contains(&last.leading_to(next))
        } else {
            last.text.ends_with('.')
        };
        paragraph::starts_paragraph(&last.text, &next.text, short || gap)
    }

    fn row(&mut self, cells: &[Block]) {
        self.end_paragraph();
        if cells.len() >= self.columns.len() {
            self.columns = cells.iter().map(|cell| cell.right).collect();
        }
        // A row with fewer cells than the one above has empty ones, wherever it skips a column.
        let mut texts = Vec::new();
        let mut spare = self.columns.len() - cells.len();
        for cell in cells {
            while spare > 0 && self.columns.get(texts.len()).is_some_and(|&right| right < cell.left)
            {
                texts.push(EMPTY_CELL.into());
                spare -= 1;
            }
            texts.push(cell.text());
        }
        let page = cells.first().and_then(|cell| cell.first.page);
        self.paragraphs.extend(Paragraph::new(&texts.join(CELL_BORDER), Role::Row, page));
    }

    fn end_paragraph(&mut self) {
        let Some((first, _)) = self.open.take() else { return };
        let scale = first.size / self.body_size;
        let heading = scale >= HEADING_SCALE && self.text.len() <= MAX_HEADING_BYTES;
        let role = if heading { Role::Heading((100.0 / scale) as u8) } else { Role::Text };
        self.paragraphs.extend(Paragraph::new(&self.text, role, first.page));
        self.text.clear();
    }
}

/// Of values that each stand for a number of letters.
fn median(mut values: Vec<(f64, usize)>) -> Option<f64> {
    values.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = values.iter().map(|value| value.1).sum::<usize>() / 2;
    let median = values.iter().find(|(_, letters)| {
        left = left.saturating_sub(*letters);
        left == 0
    });
    median.map(|value| value.0)
}
