//! The race engine: the sim's frames, one after another, to laps, stops, order and events.
//!
//! Its whole state can be saved between any two frames, and does not grow with the race.

mod car;
mod classify;
mod excursion;
mod finish;
mod motion;
mod order;
mod pits;
mod sectors;
mod timing;

use serde::{Deserialize, Serialize};

use self::car::Car;
use self::finish::Finish;
use self::order::Order;
use super::field::FIELD_INTERVAL_S;
use super::state::flag_events;
use super::{Event, EventKind, Facts, Field, Output, SimState, Source, Stamp};
use crate::formats::telemetry::sim::{CarIdx, Conditions, Flags, Phase, Roster, SessionKind};
use crate::formats::telemetry::{Frame, Mark, Score, SessionInfo};
use crate::time::Time;

/// Distances are judged on this length when the track's is unknown.
const TYPICAL_TRACK_M: f64 = 4000.0;

/// What every part of the engine knows about the frame in hand.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Tick {
    at: Time,
    now_s: f64,
    state: SimState,
    race: bool,
    /// The other cars are in the frames too.
    whole_field: bool,
    multi_class: bool,
    track_m: Option<f64>,
}

impl Tick {
    fn stamp(&self) -> Stamp {
        Stamp { at: self.at, session_s: Some(self.now_s) }
    }

    fn metres(&self, laps: f64) -> f64 {
        laps * self.track_m.unwrap_or(TYPICAL_TRACK_M)
    }

    /// Between the start and the cool-down.
    fn is_under_way(&self) -> bool {
        self.state.has_started() && self.state.phase != Some(Phase::CoolDown)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Engine {
    session_num: u32,
    session_type: Option<String>,
    /// The session text last applied.
    briefed: Option<Mark>,
    roster: Roster,
    player_idx: Option<CarIdx>,
    /// The session text calls its results official.
    results_final: bool,
    tick: Tick,
    /// The time of the first frame.
    began_s: Option<f64>,
    conditions: Conditions,
    /// In a race, in running order.
    cars: Vec<Car>,
    order: Order,
    finish: Finish,
    best_lap_s: Option<f64>,
    /// When the last kept field was.
    kept: Option<(Time, f64)>,
}

impl Engine {
    /// For session `session_num` of an event, from `stamp` on. It knows no car until briefed.
    pub fn new(session_num: u32, source: Source, stamp: Stamp) -> Self {
        let (now_s, whole_field) = (stamp.session_s.unwrap_or(0.0), source == Source::Frames);
        let tick = Tick { at: stamp.at, now_s, whole_field, ..Tick::default() };
        Self { session_num, tick, ..Self::default() }
    }

    /// Applies a session text, unless it has had that one or a later one. Returns whether it did.
    pub fn brief(&mut self, info: &SessionInfo, mark: Mark, out: &mut Vec<Output>) -> bool {
        if self
            .briefed
            .is_some_and(|known| known.hash == mark.hash || (known.at > mark.at && known.dated))
        {
            return false;
        }
        let first = self.briefed.replace(mark).is_none();
        let session = info.session(self.session_num).cloned().unwrap_or_default();
        let classes = || info.roster.entries.iter().map(|entry| entry.class_id);
        self.tick.race = session.kind() == SessionKind::Race;
        self.tick.multi_class = classes().min() != classes().max();
        self.tick.track_m = info.track_m;
        self.player_idx = info.player_idx;
        self.results_final = session.is_official();
        self.finish.lap_limit = session.session_laps;
        let at = if first { self.tick.at } else { self.tick.at.max(mark.at) };
        let tick = Tick { at, ..self.tick };
        if first || self.roster != info.roster {
            self.seat(info, &tick, out);
        }
        for car in &mut self.cars {
            let own = |score: &&Score| score.car_idx == Some(car.idx);
            let score = session.results_positions.iter().find(own).copied();
            car.grid_position =
                session.qualify_positions.iter().find(own).and_then(|slot| slot.position);
            car.score(score, self.results_final);
            if let Some(&(_, points)) =
                info.incident_points.iter().find(|&&(idx, _)| idx == car.idx)
            {
                car.count_points_in_text(points, &tick, out);
            }
        }
        self.session_type = session.session_type;
        true
    }

    fn seat(&mut self, info: &SessionInfo, tick: &Tick, out: &mut Vec<Output>) {
        self.roster = info.roster.clone();
        out.push(Output::Roster(tick.at, self.roster.clone()));
        self.cars
            .retain(|car| info.roster.get(car.idx).is_some_and(|entry| entry.car == car.entry.car));
        for entry in &info.roster.entries {
            let Some(idx) = entry.idx else { continue };
            let lap = match self.cars.iter_mut().find(|car| car.idx == idx) {
                Some(car) => {
                    if std::mem::replace(&mut car.entry, entry.clone()).name == entry.name {
                        continue;
                    }
                    car.lap()
                }
                None => {
                    self.cars.push(Car::new(idx, entry.clone()));
                    None
                }
            };
            // In an open practice, a number simply passes to whoever joins next.
            let relief = info.team_racing || tick.race;
            out.push(Output::Stint { stamp: tick.stamp(), driver: entry.into(), lap, relief });
        }
    }

    /// Takes the next frame, which must be later than the last.
    pub fn advance(&mut self, frame: &Frame, at: Time, out: &mut Vec<Output>) {
        self.keep_field(frame.session_s(), at, out);
        let before = self.began_s.map(|_| self.tick);
        let began_s = *self.began_s.get_or_insert(frame.session_s());
        self.tick =
            Tick { at, now_s: frame.session_s(), state: self.tick.state.after(frame), ..self.tick };
        self.conditions = frame.conditions();
        self.player_idx = frame.player_idx().or(self.player_idx);
        self.finish.watch(&self.tick, before.as_ref());

        let tick = self.tick;
        let mut changed = false;
        for car in &mut self.cars {
            let is_player = Some(car.idx) == self.player_idx;
            if tick.whole_field || is_player {
                let sample = if tick.whole_field { frame.car(car.idx) } else { frame.player() };
                car.advance(&sample, &tick, self.finish.is_unseen(), out);
                changed |= car
                    .timing
                    .best_lap_s
                    .is_some_and(|own| self.best_lap_s.is_none_or(|best| own < best));
            }
            if is_player && let Some(points) = frame.player_incident_points() {
                car.count_points_in_frame(points, &tick, out);
            }
        }
        if changed || before.is_none() {
            self.note_fastest_lap(out);
        }
        if tick.race && tick.whole_field {
            self.order.sort(&mut self.cars, &tick, self.finish.is_unseen());
            if self.finish.flag_cars(&mut self.cars, &tick, out) {
                self.order.sort(&mut self.cars, &tick, self.finish.is_unseen());
            }
            self.order.confirm(&self.cars, &tick, tick.now_s - began_s, out);
        }
        excursion::follow(&mut self.cars, &tick, out);
        self.note_state(before.map(|before| before.state), out);
    }

    /// Keeps the frame before if the next would leave too long a gap without it.
    fn keep_field(&mut self, next_s: f64, next_at: Time, out: &mut Vec<Output>) {
        let due = self.kept.is_none_or(|(at, kept_s)| {
            (next_s - kept_s).max(next_at.seconds_since(at)) > FIELD_INTERVAL_S
        });
        if due && self.began_s.is_some() {
            self.kept = Some((self.tick.at, self.tick.now_s));
            out.push(Output::Field(self.field().into()));
        }
    }

    fn note_fastest_lap(&mut self, out: &mut Vec<Output>) {
        let timed = self.cars.iter().filter_map(|car| Some((car.timing.best_lap_s?, car)));
        let Some((time_s, car)) = timed.min_by(|a, b| a.0.total_cmp(&b.0)) else { return };
        self.best_lap_s = Some(time_s);
        // One car's file does not show what the others have done since it opened.
        let comparable = self.tick.whole_field || self.cars.len() == 1;
        if comparable && let Some(crossing) = car.timing.just_ended_in(time_s, &self.tick) {
            let facts = Facts { lap_time_s: Some(time_s), ..Facts::default() };
            let (lap, cars) = (Some(crossing.lap), vec![(&car.entry).into()]);
            out.push(Event::new(EventKind::FastestLap, crossing.stamp(), lap, cars, facts).into());
        }
    }

    fn note_state(&self, before: Option<SimState>, out: &mut Vec<Output>) {
        let Tick { at, now_s, state, race, whole_field, .. } = self.tick;
        if before.is_some_and(|before| before.is_like(&state)) {
            return;
        }
        out.push(Output::State(at, now_s, state.describe(self.session_type.as_deref())));
        let Some(before) = before else { return };
        let lap = self.cars.first().and_then(Car::lap).filter(|_| race && whole_field);
        // `Finish` tells of the checkered flag when it sees who takes it.
        let watched = race && whole_field && !self.finish.is_unseen();
        let shown = state.track_flags().with(Flags::CHECKERED, state.is_checkered() && !watched);
        out.extend(
            flag_events(before.track_flags(), shown, self.tick.stamp(), lap).map(Output::from),
        );
    }

    /// Every car at the newest frame.
    pub fn field(&self) -> Field {
        let (official, cars) =
            classify::field_cars(&self.cars, &self.tick, self.finish.is_unseen());
        let mut state = self.tick.state;
        if self.results_final && self.began_s.is_none() {
            state.phase = Some(Phase::CoolDown);
        }
        let (at, session_s, conditions) =
            (self.tick.at, self.tick.now_s, self.conditions.rounded());
        Field { at, session_s, official, state, conditions, cars }
    }

    /// No car has finished a lap.
    pub fn is_at_start(&self) -> bool {
        self.cars.iter().all(|car| car.lap() <= Some(1))
    }
}
