//! Takes, and the sessions that they add up to.

use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};

use super::SessionKey;
use super::columns::{Json, row_id};
use crate::formats::telemetry::Placing;
use crate::race::{Engine, Source};
use crate::store::{Changes, Error, FileId, Result, Snapshot, Tx};
use crate::time::{Span, Time};

/// Raise it with any change to the engine's types.
const STATE_VERSION: u8 = 1;
/// An event may be stored, or find its twin, this long after it began.
const EVENT_DELAY_S: f64 = 60.0;
/// Live frames are taken to go on for this long, so that a publisher who is a moment ahead of them
/// does not tell of the same event first.
const LIVE_LEAD_S: f64 = 5.0;

row_id! {
    /// A row of `takes`.
    TakeId
}

/// An unbroken stretch of one session, from one source. `takes` describes the fields.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Take {
    /// `None` until it is saved.
    pub id: Option<TakeId>,
    pub session: SessionKey,
    pub source: Source,
    pub file: Option<FileId>,
    pub span: Span,
    pub first_s: f64,
    pub last_s: f64,
    pub dated: bool,
    pub ordinal: u32,
    pub track: Option<String>,
    pub layout: Option<String>,
    pub track_m: Option<f64>,
    pub session_type: Option<String>,
    pub cars: u32,
    pub from_start: bool,
    pub saved_at: Option<Time>,
}

impl Take {
    pub fn new(session: SessionKey, source: Source, file: Option<FileId>, at: Time) -> Self {
        Self {
            id: None,
            session,
            source,
            file,
            span: Span::instant(at),
            first_s: 0.0,
            last_s: 0.0,
            dated: false,
            ordinal: 0,
            track: None,
            layout: None,
            track_m: None,
            session_type: None,
            cars: 0,
            from_start: false,
            saved_at: None,
        }
    }

    fn read(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            id: row.get("id")?,
            session: row.get("session")?,
            source: row.get("source")?,
            file: row.get("file_id")?,
            span: Span::new(row.get("first_ms")?, row.get("last_ms")?),
            first_s: row.get("first_s")?,
            last_s: row.get("last_s")?,
            dated: row.get("dated")?,
            ordinal: row.get("ordinal")?,
            track: row.get("track")?,
            layout: row.get("layout")?,
            track_m: row.get("track_m")?,
            session_type: row.get("type")?,
            cars: row.get("cars")?,
            from_start: row.get("from_start")?,
            saved_at: row.get("saved_ms")?,
        })
    }
}

impl Snapshot<'_> {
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

    /// The last take to begin by `session_s`.
    pub fn take_until(
        &self,
        session: SessionKey,
        source: Source,
        session_s: f64,
    ) -> Result<Option<Take>> {
        self.row(sql!("race/take_until"), params![session, source, session_s], Take::read)
    }

    /// The first take to begin after `session_s`.
    pub fn take_after(
        &self,
        session: SessionKey,
        source: Source,
        session_s: f64,
    ) -> Result<Option<Take>> {
        self.row(sql!("race/take_after"), params![session, source, session_s], Take::read)
    }

    /// The takes filed under other offline sessions that in fact go on from `take`, after a pause.
    pub fn later_offline_takes(&self, take: &Take) -> Result<Vec<Take>> {
        self.rows(
            sql!("race/later_offline_takes"),
            params![take.session, take.span.end],
            Take::read,
        )
    }

    pub fn text_take(&self, session: SessionKey, file: FileId) -> Result<Option<Take>> {
        self.row(sql!("race/take_of_file"), params![session, Source::SessionText, file], Take::read)
    }

    pub fn results_take(&self, session: SessionKey) -> Result<Option<Take>> {
        self.row(
            sql!("race/take_of_file"),
            params![session, Source::Results, None::<FileId>],
            Take::read,
        )
    }

    /// A file from which the take can be made again.
    pub fn take_holder(&self, take: &Take) -> Result<Option<FileId>> {
        self.row(sql!("race/take_holder"), [take.id], |row| row.get(0))
    }

    /// The engine at the end of a take, unless another version of racelog saved it.
    pub fn engine(&self, take: &Take) -> Result<Option<Engine>> {
        let state = self.row(sql!("race/take_state"), [take.id], |row| {
            Ok(match row.get_ref(0)?.as_blob()? {
                [STATE_VERSION, state @ ..] => postcard::from_bytes(state).ok(),
                _ => None,
            })
        })?;
        Ok(state.flatten())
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
        // A single car's file is from another PC, whose clock may be anywhere.
        let whole = near.or_over(self.session_span(session)?);
        for (source, span) in
            [(Source::Publisher, near), (Source::SessionText, near), (Source::SingleCar, whole)]
        {
            self.execute(
                sql!("race/outrank_events"),
                params![session, source, span.start, span.end, lead_s],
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

    /// Adds the take and gives it an id, or stores how it has grown.
    pub fn save_take(&self, take: &mut Take) -> Result<()> {
        let params = params![
            take.id,
            take.session,
            take.source,
            take.file,
            take.span.start,
            take.span.end,
            take.first_s,
            take.last_s,
            take.dated,
            take.ordinal,
            take.track,
            take.layout,
            take.track_m,
            take.session_type,
            take.cars,
            take.from_start,
            take.saved_at,
        ];
        take.id = self.value(sql!("race/save_take"), params)?;
        Ok(())
    }

    pub fn save_engine(&self, take: &Take, engine: &Engine) -> Result<()> {
        let state = postcard::to_extend(engine, vec![STATE_VERSION]);
        let state = state.map_err(|error| Error::Malformed(error.to_string()))?;
        self.execute(sql!("race/save_take_state"), params![take.id, state]).map(drop)
    }

    /// Deletes a take and every row made from it.
    pub fn remove_take(&self, take: &Take) -> Result<()> {
        self.execute(sql!("race/remove_take"), [take.id]).map(drop)
    }

    /// Deletes every take that reading `file` will make again. Their sessions keep their keys.
    pub fn remove_takes_of(&self, file: FileId) -> Result<()> {
        let mut sessions: Vec<SessionKey> =
            self.rows(sql!("race/remove_takes_of_file"), [file], |row| row.get(0))?;
        sessions.dedup();
        sessions
            .into_iter()
            .try_for_each(|session| self.execute(sql!("race/sum_up_session"), [session]).map(drop))
    }

    /// `file` holds all of a take that was made from another.
    pub fn note_copy(&self, take: &Take, file: FileId) -> Result<()> {
        self.execute(sql!("race/note_copy"), params![take.id, file, take.last_s]).map(drop)
    }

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
