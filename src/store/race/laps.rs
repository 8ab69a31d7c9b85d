//! A session over time: laps, drivers and changes of state.

use rusqlite::{Row, params};

use super::SessionKey;
use super::columns::Json;
use crate::race::{Lap, Participant, SessionState};
use crate::store::{Result, Snapshot};
use crate::time::Time;

impl Snapshot<'_> {
    /// A car's laps that had ended by `until`, timed or not, each from the best source.
    pub fn laps(&self, session: SessionKey, car: &str, until: Time) -> Result<Vec<Lap>> {
        let mut laps = self.rows(sql!("race/laps"), params![session, car, until], |row| {
            Ok(Lap {
                lap: row.get(0)?,
                driver: Participant { car: car.into(), name: row.get(1)? },
                time_s: row.get(2)?,
                ended_at: row.get(3)?,
                end_seen: row.get(4)?,
                position: row.get(5)?,
            })
        })?;
        laps.dedup_by_key(|lap| lap.lap);
        Ok(laps)
    }

    /// Who drove a car up to `until`, a name for each stint.
    pub fn drivers(&self, session: SessionKey, car: &str, until: Time) -> Result<Vec<String>> {
        let mut names =
            self.rows(sql!("race/drivers"), params![session, car, until], |row| row.get(0))?;
        names.dedup();
        Ok(names)
    }

    /// Everyone who had driven by `until`, with their car.
    pub fn all_drivers(&self, session: SessionKey, until: Time) -> Result<Vec<Participant>> {
        let read = |row: &Row| Ok(Participant { car: row.get(0)?, name: row.get(1)? });
        self.rows(sql!("race/cars_driven_by"), params![session, until], read)
    }

    /// The last `limit` changes of state up to `until`, in order.
    pub fn state_changes(
        &self,
        session: SessionKey,
        until: Time,
        limit: usize,
    ) -> Result<Vec<(Time, SessionState)>> {
        let mut statement = self.db.prepare_cached(sql!("race/states"))?;
        let mut rows = statement.query(params![session, until])?;
        let mut changes: Vec<(Time, SessionState)> = Vec::new();
        while let Some(row) = rows.next()? {
            let (at, Json(state)) = row.try_into()?;
            // Each take begins with its state, changed or not.
            changes.pop_if(|(_, later)| later.is_like(&state));
            if changes.len() == limit {
                break;
            }
            changes.push((at, state));
        }
        changes.reverse();
        Ok(changes)
    }
}
