//! Laps and fastest laps, from a publisher's timing.

use super::Feed;
use crate::formats::telemetry::publisher::Timing;
use crate::race::{EventKind, Facts, Lap, Output};
use crate::time::Time;

impl Feed {
    /// A time belongs to the lap before the one in hand. It changes after the lap number does, so
    /// it is the change of time that counts.
    pub(super) fn note_laps(&mut self, at: Time, cars: &[Timing], out: &mut Vec<Output>) {
        for timing in cars {
            let Some(idx) = timing.car_idx else { continue };
            let race = self.is_race();
            let car = self.car(Some(idx));
            car.lap = timing.lap.or(car.lap);
            let Some(time_s) = timing.last_lap_s.filter(|&time_s| Some(time_s) != car.last_lap_s)
            else {
                continue;
            };
            let (end_seen, position) =
                (car.last_lap_s.replace(time_s).is_some(), car.pos.filter(|_| race));
            if let Some((lap, driver)) = timing.lap.filter(|&lap| lap > 1).zip(self.driver(idx)) {
                out.push(Output::Lap(Lap {
                    driver,
                    lap: lap - 1,
                    time_s: Some(time_s),
                    ended_at: at,
                    end_seen,
                    position,
                }));
            }
        }
    }

    pub(super) fn note_fastest_lap(&mut self, at: Time, cars: &[Timing], out: &mut Vec<Output>) {
        let timed = cars.iter().filter_map(|car| Some((car.best_lap_s?, car.car_idx?, car)));
        let timed = timed.filter(|&(_, idx, _)| {
            self.roster.as_ref().is_some_and(|roster| !roster.bystanders.contains(&idx))
        });
        let Some((time_s, idx, car)) = timed.min_by(|a, b| a.0.total_cmp(&b.0)) else { return };
        // The first best time that is heard of may have been set long before.
        if self.best_lap_s.is_some_and(|best_s| time_s < best_s) {
            let facts = Facts { lap_time_s: Some(time_s), ..Facts::default() };
            let lap = car.lap.map(|lap| lap.saturating_sub(1));
            out.extend(self.event(EventKind::FastestLap, at, lap, &[idx], facts).map(Output::from));
        }
        self.best_lap_s = Some(self.best_lap_s.map_or(time_s, |best_s| best_s.min(time_s)));
    }
}
