//! Overtakes and lead changes, from one of a publisher's standings to the next.

use serde::{Deserialize, Serialize};

use super::{Car, Feed, TYPICAL_LAP_S};
use crate::formats::telemetry::publisher::Timing;
use crate::formats::telemetry::sim::CarIdx;
use crate::race::{CarStatus, EventKind, Facts, Output, SessionState};
use crate::time::Time;

/// A change of places that is undone within this long was no pass.
const HOLD_S: f64 = 5.0;
/// Standings show a pit stop's cost only at the line, so up to about a lap later.
const LAPS_SHUFFLED: f64 = 1.2;

/// A change of places that has been told of, and may yet be undone.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Pass {
    kind: EventKind,
    at: Time,
    by: CarIdx,
    on: CarIdx,
}

/// A car in the new standings, and as it was before them.
struct Moved<'a> {
    idx: CarIdx,
    now: &'a Timing,
    was: Car,
}

impl Feed {
    pub(super) fn note_places(&mut self, at: Time, cars: &[Timing], out: &mut Vec<Output>) {
        self.passes.retain(|pass| at.seconds_since(pass.at) < HOLD_S);
        let mut placed: Vec<Moved> = Vec::new();
        for now in cars {
            let Some(idx) = now.car_idx.filter(|&idx| placed.iter().all(|car| car.idx != idx))
            else {
                continue;
            };
            let car = self.car(Some(idx));
            let was = car.clone();
            (car.pos, car.class_pos, car.lap) = (now.pos, now.class_pos, now.lap.or(car.lap));
            // The record of its exit was missed.
            car.entered.take_if(|(_, lap, _)| lap.is_some_and(|lap| now.lap > Some(lap + 1)));
            placed.push(Moved { idx, now, was });
        }
        placed.retain(|car| self.is_race() && car.now.pos.is_some() && car.was.pos.is_some());
        for by in &placed {
            for on in placed.iter().filter(|on| on.was.pos < by.was.pos && by.now.pos < on.now.pos)
            {
                self.note_swap(at, by, on, out);
            }
        }
    }

    fn note_swap(&mut self, at: Time, by: &Moved, on: &Moved, out: &mut Vec<Output>) {
        let green = self.state.as_ref().is_none_or(SessionState::allows_racing);
        let pitted = on.was.is_shuffled(at);
        let swapped_in_class =
            on.was.class_pos < by.was.class_pos && by.now.class_pos < on.now.class_pos;
        let same_class = by.now.class_pos.is_none() || swapped_in_class;
        let is_pass = green && same_class && !pitted && !by.was.is_shuffled(at);
        let is_lead = (by.now.pos, on.was.pos) == (Some(1), Some(1));
        let kinds =
            [is_pass.then_some(EventKind::Overtake), is_lead.then_some(EventKind::LeadChange)];
        for kind in kinds.into_iter().flatten() {
            let other_status = pitted.then_some(CarStatus::PitLane);
            let facts = Facts { position: by.now.pos, other_status, ..Facts::default() };
            out.extend(self.tell(Pass { kind, at, by: by.idx, on: on.idx }, facts));
        }
    }

    /// Tells of a pass at once, since standings may be far apart, or takes back the one it undoes.
    fn tell(&mut self, pass: Pass, facts: Facts) -> Option<Output> {
        let event =
            |feed: &Self, Pass { kind, at, by, on }| feed.event(kind, at, None, &[by, on], facts);
        let reversed = |old: &Pass| (old.kind, old.by, old.on) == (pass.kind, pass.on, pass.by);
        if let Some(undone) = self.passes.iter().position(reversed) {
            let undone = self.passes.remove(undone);
            return Some(Output::Retraction(event(self, undone)?.into()));
        }
        self.passes.push(pass);
        event(self, pass).map(Output::from)
    }
}

impl Car {
    /// A pit stop may be why its place changes.
    fn is_shuffled(&self, at: Time) -> bool {
        let window_s = self.last_lap_s.unwrap_or(TYPICAL_LAP_S) * LAPS_SHUFFLED;
        self.entered.is_some()
            || self.left_pits.is_some_and(|left| at.seconds_since(left) <= window_s)
    }
}
