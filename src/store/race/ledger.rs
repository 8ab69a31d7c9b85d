//! Storing what the race's state machines hand over.

use rusqlite::{Row, params};

use super::columns::Json;
use super::fields::pack;
use super::{SessionKey, Take, TakeId};
use crate::race::{Event, EventKind, Facts, Field, Lap, Output, Participant, Source, Stamp};
use crate::store::{Result, Tx};

/// Writes the rows of one take.
pub struct Ledger<'a> {
    tx: &'a Tx<'a>,
    session: SessionKey,
    source: Source,
    /// Publishers' rows belong to no take: they are replaced by time.
    take: Option<TakeId>,
    /// The ids of the events that it has written.
    pub told: Vec<String>,
}

struct Stint {
    take: Option<TakeId>,
    stamp: Stamp,
    driver: String,
    lap: Option<u32>,
    relief: bool,
}

impl<'a> Ledger<'a> {
    pub fn new(tx: &'a Tx<'a>, take: &Take) -> Self {
        let Take { session, source, id, .. } = *take;
        Self {
            tx,
            session,
            source,
            take: id.filter(|_| source != Source::Publisher),
            told: Vec::new(),
        }
    }

    pub fn write(&mut self, outputs: impl IntoIterator<Item = Output>) -> Result<()> {
        let Self { tx, session, source, take, .. } = *self;
        for output in outputs {
            match output {
                Output::Field(field) => self.put_field(&field)?,
                Output::Lap(lap) => self.put_lap(&lap)?,
                Output::Event(event) => {
                    self.told.push(tx.put_event(session, source, take, &event)?)
                }
                Output::Retraction(event) => {
                    tx.remove_event(&tx.event_id(session, source, &event)?)?
                }
                Output::Roster(at, roster) => {
                    tx.execute(
                        sql!("race/put_roster"),
                        params![session, source, take, at, Json(roster)],
                    )?;
                }
                Output::State(at, sequence, state) => {
                    tx.execute(
                        sql!("race/put_state"),
                        params![session, source, take, at, sequence, Json(state)],
                    )?;
                }
                Output::Stint { stamp, driver: Participant { car, name }, lap, relief } => {
                    let params = params![
                        session,
                        source,
                        take,
                        car,
                        stamp.at,
                        stamp.session_s,
                        name,
                        lap,
                        relief
                    ];
                    tx.execute(sql!("race/put_stint"), params)?;
                    self.tell_driver_changes(&car, stamp)?;
                }
            }
        }
        Ok(())
    }

    pub fn put_field(&self, field: &Field) -> Result<()> {
        let Field { state, conditions, .. } = field;
        let params = params![
            self.session,
            self.source,
            self.take,
            field.at,
            field.session_s,
            field.official,
            state.phase.map(|phase| phase as u8),
            state.flags.map(|flags| flags.0),
            state.time_remaining_s,
            state.laps_remaining,
            state.pits_open,
            state.pace_mode,
            conditions.air_temp_c,
            conditions.track_temp_c,
            conditions.air_pressure_pa,
            conditions.air_density,
            conditions.fog_pct,
            conditions.precip_pct,
            pack(&field.cars),
        ];
        self.tx.execute(sql!("race/put_field"), params).map(drop)
    }

    pub fn has_field(&self, session_s: f64) -> Result<bool> {
        self.tx.value(sql!("race/has_field"), params![self.session, self.source, session_s])
    }

    pub fn remove_field(&self, session_s: f64) -> Result<()> {
        self.tx
            .execute(sql!("race/remove_field"), params![self.session, self.source, session_s])
            .map(drop)
    }

    fn put_lap(&self, lap: &Lap) -> Result<()> {
        let Lap { driver, lap, time_s, ended_at, end_seen, position } = lap;
        let params = params![
            self.session,
            self.source,
            self.take,
            end_seen,
            driver.car,
            lap,
            driver.name,
            time_s,
            ended_at,
            position
        ];
        self.tx.execute(sql!("race/put_lap"), params).map(drop)
    }

    /// Driver changes follow from the stored stints, so that one made during a hole in the
    /// recording is found too, whichever side of the hole is read first.
    fn tell_driver_changes(&mut self, car: &str, stamp: Stamp) -> Result<()> {
        let Self { tx, session, source, .. } = *self;
        let read = |row: &Row| {
            let (take, at, session_s, driver, lap, relief) = row.try_into()?;
            Ok(Stint { take, stamp: Stamp { at, session_s }, driver, lap, relief })
        };
        let stints = tx.rows(
            sql!("race/stints_around"),
            params![session, source, car, stamp.at, stamp.session_s],
            read,
        )?;
        for (before, stint) in stints.iter().zip(stints.iter().skip(1)) {
            // Only an engine that has just begun a take does not know the lap.
            let unseen = (stint.lap.is_none() && stint.take != before.take).then_some(true);
            let facts =
                Facts { previous_driver: Some(before.driver.clone()), unseen, ..Facts::default() };
            let cars = vec![Participant { car: car.into(), name: stint.driver.clone() }];
            let event = Event::new(EventKind::DriverChange, stint.stamp, stint.lap, cars, facts);
            if stint.relief && stint.driver != before.driver {
                self.told.push(tx.put_event(session, source, stint.take, &event)?);
            } else {
                tx.remove_event(&tx.event_id(session, source, &event)?)?;
            }
        }
        Ok(())
    }
}
