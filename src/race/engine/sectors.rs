//! A car's time through each part of its last clean lap, to tell what a mishap cost it.

use serde::{Deserialize, Serialize};

use super::motion::Step;

const SECTORS: usize = 20;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sectors {
    /// 0 until a sector has been driven cleanly.
    clean_s: [f32; SECTORS],
    /// The sector in hand, counted from the start of the session, and when it was entered.
    entered: Option<(i64, f64)>,
    spoiled: bool,
}

/// How a step went against the clean lap.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Split {
    /// No sector ended.
    #[default]
    Within,
    Slower {
        by_s: f64,
    },
    Unknown,
}

impl Sectors {
    pub fn advance(&mut self, step: &Step, clean: bool) -> Split {
        let sector = |progress: f64| (progress * SECTORS as f64).floor() as i64;
        self.spoiled |= !clean;
        let Some(from) = step.from.filter(|_| step.smooth) else {
            self.entered = None;
            return Split::Unknown;
        };
        let mut split = Split::Within;
        // A car that has spun may enter a sector twice. The first time counts.
        let reached = self.entered.map_or_else(|| sector(from.progress), |(entered, _)| entered);
        for next in reached + 1..=sector(step.to.progress) {
            let now_s = step.time_at(next as f64 / SECTORS as f64).unwrap_or(step.to.session_s);
            let took_s =
                self.entered.replace((next, now_s)).map(|(_, entered_s)| now_s - entered_s);
            let clean_s = &mut self.clean_s[(next - 1).rem_euclid(SECTORS as i64) as usize];
            let slower_s =
                took_s.filter(|_| *clean_s > 0.0).map(|took_s| took_s - f64::from(*clean_s));
            split = match (split, slower_s) {
                (Split::Within, Some(by_s)) => Split::Slower { by_s },
                (Split::Slower { by_s }, Some(more_s)) => Split::Slower { by_s: by_s + more_s },
                _ => Split::Unknown,
            };
            if let Some(took_s) = took_s.filter(|_| !self.spoiled) {
                *clean_s = took_s as f32;
            }
            self.spoiled = !clean;
        }
        split
    }
}
