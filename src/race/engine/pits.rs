//! A car's visit to the pit lane, from the frame that it drives in to the one that it leaves.

use serde::{Deserialize, Serialize};

use super::car::Onset;
use super::motion::Step;
use crate::formats::telemetry::CarSample;
use crate::formats::telemetry::sim::rounded;
use crate::race::field::LONGEST_STEP_S;
use crate::race::{CarStatus, EventKind, Facts, Output};

/// Anything briefer is a car clipping the pit entry.
const SHORTEST_VISIT_S: f64 = 1.5;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Visit {
    onset: Onset,
    entry_seen: bool,
    lane_s: f64,
    /// `None` if the frames do not show the stall, or miss too long to tell.
    stall_s: Option<f64>,
    told: bool,
}

impl Visit {
    pub fn begin(onset: Onset, step: &Step, sample: &CarSample) -> Self {
        let entry_seen = step.duration_s() <= LONGEST_STEP_S;
        let stall_s = sample.is_in_stall().filter(|_| entry_seen).map(|_| 0.0);
        Self { onset, entry_seen, lane_s: 0.0, stall_s, told: false }
    }

    /// Returns the visit while it lasts. Time out of the world, as in a driver swap, is part of it.
    pub fn advance(
        mut self: Box<Self>,
        step: &Step,
        status: CarStatus,
        out: &mut Vec<Output>,
    ) -> Option<Box<Self>> {
        let watched = step.duration_s() <= LONGEST_STEP_S;
        self.lane_s += step.duration_s();
        self.stall_s = match step.was {
            CarStatus::InStall if watched || status == CarStatus::InStall => {
                self.stall_s.map(|so_far_s| so_far_s + step.duration_s())
            }
            _ => self.stall_s.filter(|_| watched),
        };
        let left = !status.is_in_pits();
        if self.lane_s >= SHORTEST_VISIT_S && (left || !self.told) {
            let timed = left && watched && self.entry_seen;
            let facts = Facts {
                left_lane: left.then_some(true),
                lane_s: timed.then(|| rounded(self.lane_s, 2)),
                stationary_s: self.stall_s.filter(|_| timed).map(|stall_s| rounded(stall_s, 2)),
                ..Facts::default()
            };
            out.push(self.onset.event(EventKind::PitStop, None, facts).into());
            self.told = true;
        }
        (!left).then_some(self)
    }
}
