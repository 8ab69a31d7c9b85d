//! Publishers' records, in time order, to laps, stops and events.

mod entrants;
mod laps;
mod places;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use self::entrants::Entrants;
use self::places::Pass;
use super::state::flag_events;
use super::{Event, EventKind, Facts, Output, Participant, SessionState};
use crate::formats::telemetry::publisher::{Incident, Pit, PitEvent, Published};
use crate::formats::telemetry::sim::{CarIdx, Entry, Roster, SessionKind, rounded};
use crate::time::Time;

/// Stands in for a lap time that is not known.
const TYPICAL_LAP_S: f64 = 120.0;
/// A race that has gone this many laps, and then stands at its first, is another race.
const RESTART_AFTER_LAPS: u32 = 3;
/// Stands in for the slot in a record that names none, and so is about the publisher's own car.
const OWN_CAR: CarIdx = CarIdx::MAX;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct Car {
    pos: Option<u32>,
    class_pos: Option<u32>,
    lap: Option<u32>,
    last_lap_s: Option<f64>,
    /// When it entered the pit lane that it is in, on which lap and from which place.
    entered: Option<(Time, Option<u32>, Option<u32>)>,
    left_pits: Option<Time>,
    /// Its points after its last incident.
    points: Option<u32>,
}

/// One session, as publishers tell of it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Feed {
    pub entrants: Entrants,
    pub session_type: Option<String>,
    /// As last told.
    roster: Option<Roster>,
    state: Option<SessionState>,
    cars: BTreeMap<CarIdx, Car>,
    has_lap_timing: bool,
    best_lap_s: Option<f64>,
    passes: Vec<Pass>,
}

impl Feed {
    /// How many are racing, whether or not the roster lists them.
    pub fn cars(&self) -> usize {
        let Some(roster) = &self.roster else { return 0 };
        let racing = |&&idx: &&CarIdx| idx != OWN_CAR && !roster.bystanders.contains(&idx);
        roster.entries.len().max(self.cars.keys().filter(racing).count())
    }

    /// The session type once `record` is applied.
    pub fn type_after<'a>(&'a self, record: &'a Published) -> Option<&'a str> {
        let stated = match record {
            Published::SessionState(state) => state.session_type.as_deref(),
            _ => None,
        };
        stated.or(self.session_type.as_deref())
    }

    /// `record` belongs to a later session.
    pub fn is_ended_by(&self, record: &Published) -> bool {
        if let Published::Standings(standings) = record {
            let most_laps = standings.cars.iter().filter_map(|car| car.lap).max();
            return most_laps.is_some_and(|laps| laps <= 1)
                && self.leader_lap() >= Some(RESTART_AFTER_LAPS)
                && self.is_race();
        }
        let types = self.session_type.as_deref().zip(self.type_after(record));
        types.is_some_and(|(now, next)| !now.eq_ignore_ascii_case(next))
    }

    pub fn begin_session(&mut self) {
        let (entrants, session_type) =
            (std::mem::take(&mut self.entrants), self.session_type.take());
        *self = Self { entrants, session_type, ..Self::default() };
    }

    /// `ordinal` tells apart the records of one subject and time.
    pub fn apply(&mut self, at: Time, ordinal: u32, record: Published, out: &mut Vec<Output>) {
        self.session_type = self.type_after(&record).map(Into::into);
        let reseated = match &record {
            Published::Session(drivers) => {
                self.entrants.replace(drivers.roster());
                true
            }
            Published::Telemetry(car) => self.entrants.learn(car),
            _ => false,
        };
        if reseated || self.roster.is_none() {
            self.tell_roster(at, out);
        }
        match record {
            Published::SessionState(state) => self.note_state(at, ordinal, state.into(), out),
            Published::Pit(pit) => self.note_pit(at, &pit, out),
            Published::Incident(incident) => self.note_incident(at, &incident, out),
            Published::Standings(standings) => {
                if !self.has_lap_timing {
                    self.note_laps(at, &standings.cars, out);
                }
                self.note_places(at, &standings.cars, out);
            }
            Published::LapTiming(timing) => {
                self.has_lap_timing = true;
                self.note_laps(at, &timing.cars, out);
                self.note_fastest_lap(at, &timing.cars, out);
            }
            _ => {}
        }
    }

    /// Tells of any change in [`Self::entrants`].
    pub fn tell_roster(&mut self, at: Time, out: &mut Vec<Output>) {
        let (roster, before) = (self.entrants.roster(), self.roster.take());
        if before.as_ref() != Some(&roster) {
            out.push(Output::Roster(at, roster.clone()));
            for entry in &roster.entries {
                let known = entry.idx.and_then(|idx| before.as_ref()?.get(idx));
                if known.map(Participant::from) != Some(entry.into()) {
                    let lap = entry.idx.and_then(|idx| self.cars.get(&idx)?.lap);
                    // Only a car that is under way can change drivers; else the roster was replaced.
                    let relief = self.is_race()
                        && known.is_some_and(|known| {
                            known.car == entry.car && known.name != Entry::UNKNOWN_DRIVER
                        });
                    out.push(Output::Stint { stamp: at.into(), driver: entry.into(), lap, relief });
                }
            }
        }
        self.roster = Some(roster);
    }

    fn is_race(&self) -> bool {
        SessionKind::is_race(self.session_type.as_deref())
    }

    fn leader_lap(&self) -> Option<u32> {
        self.cars.values().filter_map(|car| car.lap).max()
    }

    fn driver(&self, idx: CarIdx) -> Option<Participant> {
        self.roster.as_ref()?.competitor(idx).as_ref().map(Into::into)
    }

    /// An event about the cars in `slots`. `None` if one is the pace car.
    fn event(
        &self,
        kind: EventKind,
        at: Time,
        lap: Option<u32>,
        slots: &[CarIdx],
        facts: Facts,
    ) -> Option<Event> {
        let cars = slots.iter().map(|&idx| self.driver(idx)).collect::<Option<_>>()?;
        let lap = lap.or_else(|| self.cars.get(slots.first()?)?.lap);
        let flags = self.state.as_ref().map(|state| state.flags().names()).unwrap_or_default();
        Some(Event::new(kind, at.into(), lap, cars, Facts { flags, ..facts }))
    }

    fn car(&mut self, idx: Option<CarIdx>) -> &mut Car {
        self.cars.entry(idx.unwrap_or(OWN_CAR)).or_default()
    }

    fn note_state(
        &mut self,
        at: Time,
        ordinal: u32,
        mut state: SessionState,
        out: &mut Vec<Output>,
    ) {
        state.session_type.clone_from(&self.session_type);
        let before = self.state.replace(state.clone());
        if before.as_ref().is_some_and(|before| before.is_like(&state)) {
            return;
        }
        let lap = self.leader_lap().filter(|_| self.is_race());
        for event in before
            .into_iter()
            .flat_map(|before| flag_events(before.flags(), state.flags(), at.into(), lap))
        {
            let serial = event.serial.wrapping_add(ordinal.rotate_left(16));
            out.push(event.numbered(serial).into());
        }
        out.push(Output::State(at, ordinal.into(), state));
    }

    fn note_pit(&mut self, at: Time, pit: &Pit, out: &mut Vec<Output>) {
        let race = self.is_race();
        let car = self.car(pit.car_idx);
        let here = (at, pit.lap.or(car.lap), car.pos.filter(|_| race));
        let ((entered_at, lap, position), facts) = match pit.event {
            PitEvent::Enter => {
                // Entering twice on one lap is one record, published twice.
                let repeated = |&(since, lap, _): &(Time, _, _)| {
                    lap == here.1 && at.seconds_since(since) < TYPICAL_LAP_S
                };
                (
                    *car.entered.insert(car.entered.filter(repeated).unwrap_or(here)),
                    Facts::default(),
                )
            }
            PitEvent::Exit if car.entered.is_none() && car.left_pits == Some(at) => return,
            PitEvent::Exit => {
                car.left_pits = Some(at);
                let entry = car.entered.take().unwrap_or(here);
                let measured_s =
                    Some(rounded(at.seconds_since(entry.0), 2)).filter(|&lane_s| lane_s > 0.0);
                let lane_s = pit.stop_duration_s.filter(|_| measured_s.is_none()).or(measured_s);
                let (fuel_added_l, fast_repair_used) = (pit.fuel_added_l, pit.fast_repair_used);
                let stop_duration_s = pit.stop_duration_s;
                (
                    entry,
                    Facts {
                        left_lane: Some(true),
                        lane_s,
                        stop_duration_s,
                        fuel_added_l,
                        fast_repair_used,
                        ..Facts::default()
                    },
                )
            }
        };
        let event = self.event(
            EventKind::PitStop,
            entered_at,
            lap,
            pit.car_idx.as_slice(),
            Facts { position, ..facts },
        );
        out.extend(event.map(|event| event.numbered(lap.unwrap_or(0)).into()));
    }

    fn note_incident(&mut self, at: Time, incident: &Incident, out: &mut Vec<Output>) {
        let total_points = incident.team_total.max(incident.total);
        let car = self.car(incident.car_idx);
        let before = std::mem::replace(&mut car.points, total_points);
        if incident.delta == Some(0)
            || (before.is_some() && before == total_points && incident.car_idx.is_some())
        {
            return;
        }
        let facts = Facts { points: incident.delta, total_points, ..Facts::default() };
        let event = self.event(EventKind::Incident, at, None, incident.car_idx.as_slice(), facts);
        out.extend(event.map(|event| event.numbered(total_points.unwrap_or(0)).into()));
    }
}
