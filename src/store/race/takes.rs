//! Takes, and the engine's state at the end of each.

use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};

use super::SessionKey;
use super::columns::row_id;
use crate::race::{Engine, Source};
use crate::store::{Error, FileId, Result, Snapshot, Tx};
use crate::time::{Span, Time};

/// Frames further apart than this have a hole between them, and the engine starts afresh.
pub const HOLE_S: f64 = 10.0;
/// Raise it with any change to the engine's types.
const STATE_VERSION: u8 = 1;

row_id! {
    /// A row of `takes`.
    TakeId
}

/// An unbroken stretch of one session, from one source. The table `takes` explains each field.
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

    pub(super) fn read(row: &Row) -> rusqlite::Result<Self> {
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

    /// The files from which the take can be made again, if they are still there.
    pub fn take_holders(&self, take: &Take) -> Result<Vec<FileId>> {
        self.rows(sql!("race/take_holders"), [take.id], |row| row.get(0))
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

    /// Keeps a take only until a file is read through all of it.
    pub fn outdate_take(&self, take: &Take) -> Result<()> {
        self.execute(sql!("race/outdate_take"), [take.id]).map(drop)
    }

    pub fn outdate_takes_of(&self, file: FileId) -> Result<()> {
        self.execute(sql!("race/outdate_takes_of_file"), [file]).map(drop)
    }

    /// Returns whether it was.
    pub fn remove_take_if_outdated(&self, take: &Take) -> Result<bool> {
        Ok(self.execute(sql!("race/remove_outdated_take"), [take.id])? > 0)
    }

    /// `file` holds all of a take that was made from another.
    pub fn note_copy(&self, take: &Take, file: FileId) -> Result<()> {
        self.execute(sql!("race/note_copy"), params![take.id, file, take.last_s]).map(drop)
    }
}
