//! Publishers' records, joined to a session when they are asked for.

use rusqlite::{Row, params};

use super::SessionKey;
use super::columns::Json;
use super::sessions::CURRENT_FOR_S;
use crate::formats::telemetry::Mark;
use crate::formats::telemetry::publisher::{Neighbours, Published, Stint, Subject};
use crate::formats::telemetry::sim::CarIdx;
use crate::store::{Result, Snapshot, Tx};
use crate::time::{Span, Time};

impl Snapshot<'_> {
    /// The times of a session's records up to `until`. It ends at the newest of them.
    pub(super) fn published_span(&self, session: SessionKey, until: Time) -> Result<Option<Span>> {
        let bounds =
            self.row(sql!("race/publisher_span"), params![session, until], |row| row.try_into())?;
        let Some((start, end)): Option<(Time, Time)> = bounds else { return Ok(None) };
        self.records_span(Span::new(start, end))
    }

    /// The times of the first and last records in `span`.
    pub fn records_span(&self, span: Span) -> Result<Option<Span>> {
        let ends =
            self.row(sql!("race/records_span"), [span.start, span.end], |row| row.try_into())?;
        let (first, last): (Option<Time>, Option<Time>) = ends.unwrap_or_default();
        Ok(first.zip(last).map(|(first, last)| Span::new(first, last)))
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

    pub fn newest_record(
        &self,
        subject: Subject,
        span: Span,
        car: Option<CarIdx>,
    ) -> Result<Option<(Time, Published)>> {
        let read = |row: &Row| Ok((row.get(0)?, row.get::<_, Json<Published>>(2)?.0));
        self.row(
            sql!("race/newest_records"),
            params![subject as u8, span.start, span.end, car],
            read,
        )
    }

    /// The time of the newest `iracing.telemetry` record up to `until`, and each car's newest
    /// record that was current then, newest first.
    pub fn neighbours(
        &self,
        session: SessionKey,
        until: Time,
    ) -> Result<Option<(Time, Vec<Neighbours>)>> {
        let Some(span) = self.published_span(session, until)? else { return Ok(None) };
        let Some((newest, _)) = self.newest_record(Subject::Telemetry, span, None)? else {
            return Ok(None);
        };
        let since = newest.plus_seconds(-CURRENT_FOR_S).max(span.start);
        let mut statement = self.db.prepare_cached(sql!("race/newest_records"))?;
        let mut rows =
            statement.query(params![Subject::Telemetry as u8, since, newest, None::<CarIdx>])?;
        let mut records: Vec<Neighbours> = Vec::new();
        while let Some(row) = rows.next()? {
            let idx = row.get(1)?;
            if records.iter().all(|newer| newer.idx != idx)
                && let Json(Published::Telemetry(record)) = row.get(2)?
            {
                records.push(record);
            }
        }
        Ok(Some((newest, records)))
    }

    /// The newest fuel and tyre record up to `until`: of one car, or of any.
    pub fn fuel_and_tyres(
        &self,
        session: SessionKey,
        car: Option<CarIdx>,
        until: Time,
    ) -> Result<Option<Stint>> {
        let Some(span) = self.published_span(session, until)? else { return Ok(None) };
        Ok(match self.newest_record(Subject::Stint, span, car)? {
            Some((_, Published::Stint(stint))) => Some(stint),
            _ => None,
        })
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
}
