//! A car's laps: measured at the line, then confirmed by the sim a second or two later.

use serde::{Deserialize, Serialize};

use super::Tick;
use super::motion::Step;
use crate::formats::telemetry::CarSample;
use crate::formats::telemetry::sim::lap_time;
use crate::race::{CarStatus, Stamp};
use crate::time::Time;

/// The sim shows a lap's time within this long after the line, or this long before it.
const LATEST_TIME_S: f64 = 5.0;
const EARLIEST_TIME_S: f64 = 1.0;
/// A measured time this close to the sim's is the same lap's.
const SAME_LAP_S: f64 = 0.05;

/// A car at the line.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Crossing {
    /// The lap that ended; 0 at the start.
    pub lap: u32,
    pub at: Time,
    pub session_s: f64,
    /// If false, it is only known to have crossed by then.
    pub seen: bool,
    pub time_s: Option<f64>,
    pub position: Option<u32>,
}

impl Crossing {
    pub fn stamp(&self) -> Stamp {
        Stamp { at: self.at, session_s: Some(self.session_s) }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Timing {
    pub last_lap_s: Option<f64>,
    pub best_lap_s: Option<f64>,
    pub crossing: Option<Crossing>,
    /// The sim has yet to give its time for `crossing`.
    awaited: bool,
    /// The car has been driven ever since `crossing`.
    unbroken: bool,
    /// The sim's last-lap value, and when it was seen to change to that.
    shown: Option<f64>,
    shown_s: Option<f64>,
    /// The sim has given this car a time, so a lap without one has none.
    ever_timed: bool,
}

impl Timing {
    pub fn improve(&mut self, time_s: Option<f64>) {
        if time_s.is_some_and(|time_s| self.best_lap_s.is_none_or(|best_s| time_s < best_s)) {
            self.best_lap_s = time_s;
        }
    }

    /// The crossing that ended a lap of `time_s` a moment ago.
    pub fn just_ended_in(&self, time_s: f64, tick: &Tick) -> Option<Crossing> {
        let matches = |own_s: f64| (own_s - time_s).abs() < SAME_LAP_S;
        let recent = |crossing: &Crossing| {
            crossing.seen && tick.now_s - crossing.session_s <= 2.0 * LATEST_TIME_S
        };
        self.crossing.filter(|crossing| recent(crossing) && crossing.time_s.is_some_and(matches))
    }

    /// Notes the end of a lap, if `step` holds one. Returns whether it does.
    pub fn cross(&mut self, step: &Step, position: Option<u32>, tick: &Tick) -> bool {
        self.unbroken &= !step.towed;
        let line = step.to.progress.floor();
        // The counter has gone back, so the lap that it had counted was none.
        self.crossing.take_if(|last| !last.seen && f64::from(last.lap) > line);
        let crossed = match step.from {
            Some(from) => {
                line > from.progress.floor() && !step.towed && step.was != CarStatus::Towed
            }
            // In a race, the time on show belongs to the lap before the one in hand.
            None => tick.race && tick.whole_field,
        };
        if !crossed || line < 0.0 || self.crossing.is_some_and(|last| f64::from(last.lap) >= line) {
            return false;
        }
        let (lap, crossed_s) = (line as u32, step.time_at(line));
        let began = self.crossing.filter(|last| last.seen && last.lap + 1 == lap && self.unbroken);
        let session_s = crossed_s.unwrap_or(tick.now_s);
        self.crossing = Some(Crossing {
            lap,
            at: tick.at.plus_seconds(session_s - tick.now_s),
            session_s,
            seen: crossed_s.is_some(),
            time_s: crossed_s
                .zip(began)
                .and_then(|(end_s, began)| lap_time(end_s - began.session_s)),
            position: position.filter(|_| crossed_s.is_some()),
        });
        (self.awaited, self.unbroken) = (lap > 0, true);
        if !step.smooth {
            // Its time may have changed at any moment while it was out of sight.
            self.shown_s = None;
        }
        lap > 0 && crossed_s.is_some()
    }

    /// Reads the sim's lap times. Returns whether that settles the time of `crossing`.
    pub fn confirm(&mut self, sample: &CarSample, trust_own_clock: bool, tick: &Tick) -> bool {
        self.improve(sample.best_lap_s());
        if let Some(shown) = sample.shown_lap_s().filter(|&shown| Some(shown) != self.shown) {
            self.shown_s = self.shown.replace(shown).map(|_| tick.now_s);
            self.last_lap_s = lap_time(shown);
            self.ever_timed |= self.last_lap_s.is_some();
        }
        let Some(crossing) = self.crossing.as_mut().filter(|_| self.awaited) else { return false };
        let given_s = self.shown.and_then(lap_time);
        let fresh =
            self.shown_s.is_some_and(|shown_s| shown_s >= crossing.session_s - EARLIEST_TIME_S);
        // After an unseen crossing, even a fresh time may be the lap before's.
        let overdue = tick.now_s - crossing.session_s >= LATEST_TIME_S;
        crossing.time_s = match (self.shown, given_s, crossing.time_s) {
            (None, _, measured_s) => measured_s,
            _ if !(overdue || fresh && crossing.seen) => return false,
            (_, Some(_), _) if fresh => given_s,
            (_, Some(_), None) if !crossing.seen && tick.race && self.shown_s.is_none() => given_s,
            (_, Some(given_s), Some(measured_s)) if (given_s - measured_s).abs() < SAME_LAP_S => {
                Some(given_s)
            }
            (_, None, _) if self.ever_timed => None,
            (_, _, measured_s) => measured_s.filter(|_| trust_own_clock),
        };
        let (time_s, known) = (crossing.time_s, crossing.seen || crossing.time_s.is_some());
        self.awaited = false;
        self.last_lap_s = time_s;
        self.improve(time_s);
        known
    }
}
