//! Finding sessions.

use rusqlite::{Row, params};

use super::columns::row_id;
use crate::formats::telemetry::sim::SessionKind;
use crate::store::{Result, Snapshot, Tx};
use crate::time::{Span, Time};

/// Data is current for this long, and so a session runs for this long after its last.
pub const CURRENT_FOR_S: f64 = 10.0;

row_id! {
    /// A row of `race_sessions`.
    SessionKey
}

#[derive(Clone, Debug, PartialEq)]
pub struct Session {
    pub key: SessionKey,
    pub id: String,
    pub track: Option<String>,
    pub layout: Option<String>,
    /// In the source's own words, such as `Race` or `Lone Qualify`.
    pub session_type: Option<String>,
    pub track_m: Option<f64>,
    pub cars: u32,
    /// From its first data to its newest.
    pub span: Span,
    /// When a running daemon last saw it grow.
    pub appended_at: Option<Time>,
}

impl Session {
    /// A publisher that names no type is taken to be covering a race.
    pub fn is_race(&self) -> bool {
        self.session_type.as_deref().is_none_or(|name| SessionKind::of(name) == SessionKind::Race)
    }

    pub(super) fn read(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            key: row.get("key")?,
            id: row.get("id")?,
            track: row.get("track")?,
            layout: row.get("layout")?,
            session_type: row.get("type")?,
            track_m: row.get("track_m")?,
            cars: row.get("cars")?,
            span: Span::new(row.get("started_ms")?, row.get("ended_ms")?),
            appended_at: row.get("appended_ms")?,
        })
    }
}

impl Snapshot<'_> {
    pub fn session(&self, id: &str) -> Result<Option<Session>> {
        self.row(sql!("race/session_by_id"), [id], Session::read)
    }

    /// The session running at `at`, else the newest. A whole field beats a single car, and a
    /// recorded time beats a file's date.
    pub fn default_session(&self, at: Option<Time>) -> Result<Option<Session>> {
        self.row(sql!("race/default_session"), params![at, CURRENT_FOR_S * 1000.0], Session::read)
    }

    /// Newest first.
    pub fn sessions(&self) -> Result<Vec<Session>> {
        self.rows(sql!("race/sessions"), [], Session::read)
    }

    /// Those that overlap `span`.
    pub fn sessions_within(&self, span: Span) -> Result<Vec<Session>> {
        self.rows(sql!("race/sessions_within"), [span.start, span.end], Session::read)
    }

    /// How far the sim PC's clock was ahead of this machine's, when telemetry last arrived live.
    pub fn sim_clock_offset_s(&self) -> Result<Option<f64>> {
        self.row(sql!("race/clock_offset"), [], |row| row.get(0))
    }
}

impl Tx<'_> {
    /// Deletes the sessions that ended before `before`, and returns how many.
    pub fn prune_race(&self, before: Time) -> Result<u64> {
        let sessions = self.execute(sql!("race/prune_sessions"), [before])?;
        for sql in
            [sql!("race/prune_records"), sql!("race/prune_texts"), sql!("race/prune_checkpoints")]
        {
            self.execute(sql, [before])?;
        }
        Ok(sessions as u64)
    }
}
