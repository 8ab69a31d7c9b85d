//! Sessions: finding them, and summing up their takes.

use rusqlite::{Row, params};

use super::HOLE_S;
use super::columns::row_id;
use crate::formats::telemetry::sim::SessionKind;
use crate::race::Source;
use crate::store::{Changes, Result, Snapshot, Tx};
use crate::time::{Span, Time};

/// Data is current for this long, and so a session runs for this long after its last.
pub const CURRENT_FOR_S: f64 = 10.0;
/// An event may be stored, or find its twin, this long after it began.
const EVENT_DELAY_S: f64 = 60.0;
/// Live frames are taken to go on for this long, so that a publisher who is a moment ahead of them
/// does not tell of the same event first.
const LIVE_LEAD_S: f64 = 5.0;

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
    pub fn is_race(&self) -> bool {
        SessionKind::is_race(self.session_type.as_deref())
    }

    fn read(row: &Row) -> rusqlite::Result<Self> {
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

    /// Also finds a session that has no takes at the moment.
    pub fn session_key(&self, id: &str) -> Result<Option<SessionKey>> {
        self.row(sql!("race/session_key"), [id], |row| row.get(0))
    }

    /// `None` if the session has been pruned.
    pub fn session_span(&self, session: SessionKey) -> Result<Option<Span>> {
        self.row(sql!("race/session_span"), [session], |row| {
            Ok(Span::new(row.get(0)?, row.get(1)?))
        })
    }

    /// The offline session that was running `at` a time, with `session_s` on its clock.
    pub fn offline_session(
        &self,
        scope: &str,
        part: &str,
        at: Time,
        session_s: f64,
    ) -> Result<Option<SessionKey>> {
        let params = params![scope, part, at, at.plus_seconds(-session_s)];
        self.row(sql!("race/offline_session"), params, |row| row.get(0))
    }

    /// How far the sim PC's clock was ahead of this machine's, when telemetry last arrived live.
    pub fn sim_clock_offset_s(&self) -> Result<Option<f64>> {
        self.row(sql!("race/clock_offset"), [], |row| row.get(0))
    }
}

impl Tx<'_> {
    pub fn add_session(&self, id: &str, scope: &str, part: &str) -> Result<SessionKey> {
        self.value(sql!("race/add_session"), [id, scope, part])
    }

    pub fn remove_session(&self, session: SessionKey) -> Result<()> {
        self.execute(sql!("race/remove_session"), [session]).map(drop)
    }

    /// Brings a session up to date after a change to its takes within `span`. `arrived` is when a
    /// daemon saw the change happen.
    pub fn settle_session(
        &self,
        session: SessionKey,
        span: Span,
        arrived: Option<Time>,
    ) -> Result<()> {
        let before = self.session_span(session)?.filter(|before| before.end > Time::MIN);
        self.execute(sql!("race/sum_up_session"), [session])?;
        self.execute(sql!("race/name_offline_session"), [session])?;
        let lead_s = if arrived.is_some() { LIVE_LEAD_S } else { 0.0 };
        let near = span.widened(EVENT_DELAY_S);
        // A single car's file is from another PC, whose clock may be anywhere. And a session text
        // bears on the driver change after it, however much later.
        let whole = near.or_over(self.session_span(session)?);
        for (source, span) in
            [(Source::Publisher, near), (Source::SessionText, whole), (Source::SingleCar, whole)]
        {
            self.execute(
                sql!("race/outrank_events"),
                params![session, source, span.start, span.end, lead_s, HOLE_S],
            )?;
        }
        if let Some(arrived) = arrived {
            // A record that took its time of arrival says nothing of the other clock.
            let offset_s = (span.end != arrived).then(|| span.end.seconds_since(arrived));
            self.execute(sql!("race/note_appended"), params![session, arrived, offset_s])?;
        }
        // A hole between the old data and the new has become part of the session too.
        let joined = before.map_or(span, |before| {
            Span::new(span.start.min(before.end), span.end.max(before.start))
        });
        self.note(Changes { race: Some(joined), ..Changes::default() });
        Ok(())
    }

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
