//! Storing publishers' records, and what it takes to work through them again.

use rusqlite::{Row, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::columns::Json;
use super::{Session, SessionKey};
use crate::formats::telemetry::Mark;
use crate::formats::telemetry::publisher::{Published, Subject};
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

    pub fn first_record(&self, subject: Subject, span: Span) -> Result<Option<Published>> {
        let read = |row: &Row| row.get(0).map(|Json(record)| record);
        self.row(sql!("race/first_record"), params![subject as u8, span.start, span.end], read)
    }

    /// Hands `take` each record in `span`, in order, with its ordinal.
    pub fn each_record(
        &self,
        span: Span,
        mut take: impl FnMut(Mark, u32, Published) -> Result<()>,
    ) -> Result<()> {
        let mut statement = self.db.prepare_cached(sql!("race/records_between"))?;
        let mut rows = statement.query([span.start, span.end])?;
        while let Some(row) = rows.next()? {
            let (at, dated, ordinal, Json(record)) = row.try_into()?;
            take(Mark { at, dated, hash: 0 }, ordinal, record)?;
        }
        Ok(())
    }

    /// The newest checkpoint in `span`, if it can be read.
    pub fn checkpoint<T: DeserializeOwned>(&self, span: Span) -> Result<Option<(Time, T)>> {
        let read = |row: &Row| Ok((row.get(0)?, row.get::<_, Json<T>>(1).ok()));
        let found = self.row(sql!("race/checkpoint"), [span.start, span.end], read)?;
        Ok(found.and_then(|(at, state)| Some((at, state?.0))))
    }
}

impl Tx<'_> {
    /// Returns the time at which it stands, which for a record read before is the time it had then.
    pub fn put_record(&self, mark: Mark, ordinal: u32, record: &Published) -> Result<Time> {
        let (hash, subject) = (mark.hash.cast_signed(), record.subject() as u8);
        let params =
            params![hash, mark.at, subject, ordinal, mark.dated, record.car_idx(), Json(record)];
        self.value(sql!("race/put_record"), params)
    }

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
