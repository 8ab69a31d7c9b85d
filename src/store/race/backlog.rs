//! What it takes to work through publishers' records, and to do so again.

use rusqlite::{Row, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::columns::Json;
use super::{Session, SessionKey};
use crate::race::Source;
use crate::store::{FileId, Result, Snapshot, Tx};
use crate::time::{Span, Time};

/// A session of the sim's that publishers' records could join.
pub struct Host {
    pub session: Session,
    /// Its results, or its best recording.
    pub source: Source,
    pub began: Time,
    pub recorded: Span,
}

impl Snapshot<'_> {
    pub fn hosts(&self, span: Span) -> Result<Vec<Host>> {
        let rows = self.rows(sql!("race/hosts"), [span.start, span.end], |row| row.try_into())?;
        let host = |(id, source, began, first, last): (String, _, _, _, _)| {
            let recorded = Span::new(first, last);
            Ok(self.session(&id)?.map(|session| Host { session, source, began, recorded }))
        };
        rows.into_iter().map(host).filter_map(Result::transpose).collect()
    }

    /// Whether records within `span` have been put in a session other than this one.
    pub fn is_published_elsewhere(&self, session: SessionKey, span: Span) -> Result<bool> {
        self.value(sql!("race/published_elsewhere"), params![session, span.start, span.end])
    }

    /// The newest checkpoint in `span`, if it can be read.
    pub fn checkpoint<T: DeserializeOwned>(&self, span: Span) -> Result<Option<(Time, T)>> {
        let read = |row: &Row| Ok((row.get(0)?, row.get::<_, Json<T>>(1).ok()));
        let found = self.row(sql!("race/checkpoint"), [span.start, span.end], read)?;
        Ok(found.and_then(|(at, state)| Some((at, state?.0))))
    }
}

impl Tx<'_> {
    /// The records in `span` are to be worked through again once `file` has been read.
    pub fn add_backlog(&self, file: FileId, span: Span) -> Result<()> {
        self.execute(sql!("race/add_backlog"), params![file, span.start, span.end]).map(drop)
    }

    pub fn claim_backlog(&self, file: FileId) -> Result<Option<Span>> {
        self.row(sql!("race/claim_backlog"), [file], |row| Ok(Span::new(row.get(0)?, row.get(1)?)))
    }

    pub fn add_checkpoint(&self, at: Time, state: &impl Serialize) -> Result<()> {
        self.execute(sql!("race/add_checkpoint"), params![at, Json(state)]).map(drop)
    }

    pub fn remove_checkpoints(&self, span: Span) -> Result<()> {
        self.execute(sql!("race/remove_checkpoints"), [span.start, span.end]).map(drop)
    }

    /// Deletes all that was worked out from the records in `span`, but for the events. Returns the
    /// sessions that lost a take.
    pub fn unpublish(&self, span: Span) -> Result<Vec<SessionKey>> {
        for sql in [
            sql!("race/unpublish_laps"),
            sql!("race/unpublish_stints"),
            sql!("race/unpublish_rosters"),
            sql!("race/unpublish_states"),
            sql!("race/remove_checkpoints"),
        ] {
            self.execute(sql, [span.start, span.end])?;
        }
        self.rows(sql!("race/unpublish_takes"), [span.start, span.end], |row| row.get(0))
    }

    /// Deletes a session that only publishers told of, if they no longer do.
    pub fn remove_if_unpublished(&self, session: SessionKey) -> Result<()> {
        self.execute(sql!("race/remove_unpublished"), [session]).map(drop)
    }
}
