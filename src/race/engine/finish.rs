//! The end of a race: the leader takes the flag, and every other car when it next reaches the line.

use serde::{Deserialize, Serialize};

use super::Tick;
use super::car::Car;
use crate::formats::telemetry::sim::Flags;
use crate::race::field::LONGEST_STEP_S;
use crate::race::{Event, EventKind, Facts, Output};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Finish {
    pub lap_limit: Option<u32>,
    /// When the winner crossed the line.
    won_s: Option<f64>,
    unseen: bool,
}

impl Finish {
    /// Frames are missing under the checkered flag, so only the sim knows who has finished.
    pub fn is_unseen(&self) -> bool {
        self.unseen
    }

    pub fn watch(&mut self, tick: &Tick, before: Option<&Tick>) {
        let missed = before.is_none_or(|before| tick.now_s - before.now_s > LONGEST_STEP_S);
        self.unseen |= tick.race && tick.whole_field && tick.state.is_checkered() && missed;
    }

    /// Marks the cars, given in running order, that have just finished. Returns whether any has.
    pub fn flag_cars(&mut self, cars: &mut [Car], tick: &Tick, out: &mut Vec<Output>) -> bool {
        if self.won_s.is_none() && tick.state.is_checkered() && !self.unseen {
            self.won_s = self.find_winner(cars, tick, out);
        }
        let Some(won_s) = self.won_s else { return false };
        let mut any = false;
        for car in cars.iter_mut().filter(|car| car.finished.is_none()) {
            car.finished = car.timing.crossing.filter(|crossing| crossing.session_s >= won_s);
            any |= car.finished.is_some();
        }
        any
    }

    /// The flag may come out just after the leader's last lap ends, or at any time during it.
    fn find_winner(&self, cars: &[Car], tick: &Tick, out: &mut Vec<Output>) -> Option<f64> {
        let lap = cars.first()?.timing.crossing.filter(|crossing| crossing.seen)?.lap;
        let crossed = cars
            .iter()
            .filter_map(|car| Some((car, car.timing.crossing.filter(|own| own.lap == lap)?)));
        let (winner, crossing) = crossed.min_by(|a, b| a.1.session_s.total_cmp(&b.1.session_s))?;
        let just_now = tick.now_s - crossing.session_s <= LONGEST_STEP_S;
        if !just_now && self.lap_limit != Some(lap) {
            return None;
        }
        let facts = Facts { flag: Flags::CHECKERED.names().pop(), ..Facts::default() };
        let cars = vec![(&winner.entry).into()];
        out.push(Event::new(EventKind::Flag, crossing.stamp(), Some(lap), cars, facts).into());
        Some(crossing.session_s)
    }
}
