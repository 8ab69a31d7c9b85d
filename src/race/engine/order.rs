//! The running order of a race, and the changes in it that last.

use serde::{Deserialize, Serialize};

use super::Tick;
use super::car::{Car, Onset};
use crate::formats::telemetry::sim::CarIdx;
use crate::race::{CarStatus, EventKind, Facts, Output, Participant};

/// A pass has stuck after this long, if the car is clear by then; side by side it takes longer.
const HOLD_S: f64 = 5.0;
const SIDE_BY_SIDE_HOLD_S: f64 = 10.0;
const CLEAR_M: f64 = 3.0;
/// A car that has just left the pits, reappeared or come into view is not yet in a fight.
const SETTLE_S: f64 = 3.0;

/// One car ahead of another, not yet for long enough.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Move {
    by: CarIdx,
    on: CarIdx,
    onset: Onset,
    other: Participant,
    other_status: CarStatus,
    gap_before_s: Option<f64>,
}

impl Move {
    fn new(by: &Car, on: &Car, tick: &Tick) -> Self {
        Self {
            by: by.idx,
            on: on.idx,
            onset: by.onset(tick),
            other: (&on.entry).into(),
            other_status: on.motion.status,
            gap_before_s: by.gap_before_s(on),
        }
    }

    fn has_stuck(&self, by: &Car, on: &Car, tick: &Tick) -> bool {
        let held_s = tick.now_s - self.onset.stamp.session_s.unwrap_or(tick.now_s);
        let clear = tick.metres(standing(by, tick).0 - standing(on, tick).0) >= CLEAR_M;
        by.finished.is_some() || held_s >= if clear { HOLD_S } else { SIDE_BY_SIDE_HOLD_S }
    }

    fn tell(&self, kind: EventKind, other_status: CarStatus) -> Output {
        let other_status = Some(other_status).filter(|&status| status != CarStatus::OnTrack);
        let facts = Facts { other_status, gap_before_s: self.gap_before_s, ..Facts::default() };
        self.onset.event(kind, Some(self.other.clone()), facts).into()
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Order {
    passes: Vec<Move>,
    leader: Option<CarIdx>,
    challenge: Option<Move>,
}

/// Greater is further ahead: distance, and among finishers on one lap, who finished first.
fn standing(car: &Car, tick: &Tick) -> (f64, f64) {
    match car.finished {
        Some(crossing) => (crossing.lap.into(), -crossing.session_s),
        None => (car.motion.reckoned_progress(tick.now_s).unwrap_or(f64::NEG_INFINITY), 0.0),
    }
}

fn is_fighting(car: &Car, tick: &Tick) -> bool {
    car.finished.is_none()
        && car.motion.running_since_s.is_some_and(|since_s| tick.now_s - since_s >= SETTLE_S)
}

impl Order {
    /// An insertion sort, in which each swap is one car passing another.
    pub fn sort(&mut self, cars: &mut [Car], tick: &Tick, finish_unseen: bool) {
        let racing = tick.is_under_way() && !tick.state.is_neutralised() && !finish_unseen;
        let mut renumber = false;
        for start in 0..cars.len() {
            renumber |= cars[start].position != cars[start].motion.last.map(|_| start as u32 + 1);
            let own = standing(&cars[start], tick);
            let mut index = start;
            // A car out of sight may hold its place, but never gains one.
            let in_sight = cars[start].motion.status != CarStatus::Absent;
            while index > 0 && in_sight && own > standing(&cars[index - 1], tick) {
                self.swap(&cars[..=index], racing, tick);
                cars.swap(index - 1, index);
                (index, renumber) = (index - 1, true);
            }
        }
        for index in (0..cars.len()).filter(|_| renumber) {
            let class_position = class_position(&cars[..index], &cars[index]);
            let car = &mut cars[index];
            (car.position, car.class_position) =
                car.motion.last.map(|_| (index as u32 + 1, class_position)).unzip();
        }
    }

    /// The last of `cars` has moved ahead of the one before it.
    fn swap(&mut self, cars: &[Car], racing: bool, tick: &Tick) {
        let [ahead @ .., on, by] = cars else { return };
        if let Some(undone) =
            self.passes.iter().position(|pass| (pass.by, pass.on) == (on.idx, by.idx))
        {
            self.passes.remove(undone);
        } else if racing
            && by.entry.class_id == on.entry.class_id
            && is_fighting(by, tick)
            && is_fighting(on, tick)
        {
            let mut pass = Move::new(by, on, tick);
            pass.onset.position = Some(class_position(ahead, by));
            self.passes.push(pass);
        }
    }

    /// Tells of the changes that have lasted. The recording is `watched_s` old.
    pub fn confirm(&mut self, cars: &[Car], tick: &Tick, watched_s: f64, out: &mut Vec<Output>) {
        let find = |idx| cars.iter().find(|car| car.idx == idx);
        self.passes.retain(|pass| {
            let (Some(by), Some(on)) = (find(pass.by), find(pass.on)) else { return false };
            // One of them was only making for the pits.
            let pitting = |car: &Car| {
                car.motion.running_since_s.is_none() && car.motion.status != CarStatus::Absent
            };
            if (pitting(by) || pitting(on)) && on.motion.status != CarStatus::Towed {
                return false;
            }
            let stuck = pass.has_stuck(by, on, tick);
            out.extend(stuck.then(|| pass.tell(EventKind::Overtake, pass.other_status)));
            !stuck
        });

        let Some(first) = cars.first().filter(|car| car.position.is_some()) else { return };
        let leader =
            self.leader.and_then(find).filter(|_| tick.is_under_way() && watched_s >= SETTLE_S);
        let Some(leader) = leader.filter(|leader| leader.idx != first.idx) else {
            (self.leader, self.challenge) = (Some(first.idx), None);
            return;
        };
        let challenge = self.challenge.take().filter(|challenge| challenge.by == first.idx);
        let challenge = challenge.unwrap_or_else(|| Move::new(first, leader, tick));
        if challenge.has_stuck(first, leader, tick) {
            let status = if leader.motion.status.is_in_pits() {
                leader.motion.status
            } else {
                challenge.other_status
            };
            out.push(challenge.tell(EventKind::LeadChange, status));
            self.leader = Some(first.idx);
        } else {
            self.challenge = Some(challenge);
        }
    }
}

fn class_position(ahead: &[Car], car: &Car) -> u32 {
    ahead.iter().filter(|other| other.entry.class_id == car.entry.class_id).count() as u32 + 1
}
