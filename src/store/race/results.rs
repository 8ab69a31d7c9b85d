//! Official results.

use rusqlite::{Row, params};

use super::columns::Json;
use super::{Session, SessionKey, Take};
use crate::formats::telemetry::Placing;
use crate::formats::telemetry::sim::Entry;
use crate::race::{Source, Standing};
use crate::store::{FileId, Result, Snapshot, Tx};
use crate::time::Time;

impl Snapshot<'_> {
    /// Empty if there are no official results.
    pub fn results(&self, session: &Session) -> Result<Vec<Standing>> {
        self.rows(sql!("race/results"), [&session.id], read_result)
    }

    pub fn results_take(&self, session: SessionKey) -> Result<Option<Take>> {
        self.row(
            sql!("race/take_of_file"),
            params![session, Source::Results, None::<FileId>],
            Take::read,
        )
    }

    /// The sessions with results of the same start and part that list `entrant`, and whether each
    /// lacks a subsession.
    pub fn same_results(
        &self,
        started: Time,
        part: &str,
        entrant: &str,
    ) -> Result<Vec<(SessionKey, bool)>> {
        self.rows(sql!("race/same_results"), params![started, part, entrant], |row| row.try_into())
    }
}

impl Tx<'_> {
    pub fn put_results(&self, take: &Take, placings: &[Placing]) -> Result<()> {
        for placing in placings {
            let params = params![
                take.id,
                placing.position,
                placing.class_position,
                placing.start_position,
                placing.entry.car,
                placing.entry.name,
                placing.entry.team,
                placing.entry.class,
                Json(&placing.drivers),
                placing.laps_complete,
                placing.laps_led,
                placing.gap_s,
                placing.best_lap_s,
                placing.incident_points,
                placing.reason_out,
            ];
            self.execute(sql!("race/put_result"), params)?;
        }
        Ok(())
    }
}

fn read_result(row: &Row) -> rusqlite::Result<Standing> {
    let entry = Entry {
        car: row.get("car")?,
        name: row.get("name")?,
        team: row.get("team")?,
        class: row.get("class")?,
        ..Entry::default()
    };
    Ok(Standing {
        entry,
        pos: row.get("position")?,
        class_pos: row.get("class_position")?,
        start_pos: row.get("start_position")?,
        lap: row.get("laps_complete")?,
        gap_leader_s: row.get("gap_s")?,
        best_lap_s: row.get("best_lap_s")?,
        incident_points: row.get("incident_points")?,
        reason_out: row.get("reason_out")?,
        drivers: row.get::<_, Json<_>>("drivers")?.0,
        ..Standing::default()
    })
}
