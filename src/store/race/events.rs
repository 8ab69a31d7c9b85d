//! Events, and their search index.

use std::borrow::Cow;

use rusqlite::{Params, Row, params};
use xxhash_rust::xxh3::xxh3_64;

use super::columns::Json;
use super::{SessionKey, TakeId};
use crate::race::{Event, EventKind, Facts, Participant, Source, Stamp};
use crate::search::fold;
use crate::store::{Result, Snapshot, Tx};
use crate::time::{Span, Time};

#[derive(Clone, Debug, PartialEq)]
pub struct StoredEvent {
    /// Rises with each event stored.
    pub sequence: i64,
    pub id: String,
    pub session_id: String,
    pub event: Event,
}

impl StoredEvent {
    fn read(row: &Row) -> rusqlite::Result<Self> {
        let participant = |car, name| -> rusqlite::Result<_> {
            let both = row.get::<_, Option<String>>(car)?.zip(row.get(name)?);
            Ok(both.map(|(car, name)| Participant { car, name }))
        };
        let event = Event {
            kind: row.get(3)?,
            stamp: Stamp { at: row.get(4)?, session_s: row.get(5)? },
            serial: 0,
            lap: row.get(6)?,
            cars: participant(7, 8)?.into_iter().chain(participant(9, 10)?).collect(),
            text: row.get(11)?,
            facts: row.get::<_, Json<Facts>>(12)?.0,
        };
        Ok(Self { sequence: row.get(0)?, id: row.get(1)?, session_id: row.get(2)?, event })
    }
}

/// Which of a session's events to read. The default is all of them.
#[derive(Clone, Copy, Debug)]
pub struct EventFilter<'a> {
    pub span: Span,
    /// Those that name this car, first or second.
    pub car: Option<&'a str>,
    /// Empty means every kind.
    pub kinds: &'a [EventKind],
    /// Only this many of the newest.
    pub newest: usize,
}

impl Default for EventFilter<'_> {
    fn default() -> Self {
        Self { span: Span::ALL, car: None, kinds: &[], newest: usize::MAX }
    }
}

impl Snapshot<'_> {
    pub fn event(&self, id: &str) -> Result<Option<StoredEvent>> {
        self.row(sql!("race/event_by_id"), [id], StoredEvent::read)
    }

    /// In time order.
    pub fn events(&self, session: SessionKey, filter: EventFilter) -> Result<Vec<StoredEvent>> {
        let Span { start, end } = filter.span;
        let mut events = match (filter.car, filter.kinds) {
            (Some(car), kinds) => {
                let limit = i64::try_from(filter.newest).ok().filter(|_| kinds.is_empty());
                let params = params![session, start, end, car, limit.unwrap_or(i64::MAX)];
                self.newest_events(sql!("race/events_of_car"), params, filter)
            }
            (None, [kind]) => self.newest_events(
                sql!("race/events_of_kind"),
                params![session, start, end, kind],
                filter,
            ),
            (None, _) => self.newest_events(
                sql!("race/events_between"),
                params![session, start, end],
                filter,
            ),
        }?;
        events.reverse();
        Ok(events)
    }

    fn newest_events(
        &self,
        sql: &str,
        params: impl Params,
        filter: EventFilter,
    ) -> Result<Vec<StoredEvent>> {
        let wanted = |kind| filter.kinds.is_empty() || filter.kinds.contains(&kind);
        let mut statement = self.db.prepare_cached(sql)?;
        let rows = statement.query_map(params, StoredEvent::read)?;
        let rows = rows.filter(|row| row.as_ref().map_or(true, |stored| wanted(stored.event.kind)));
        Ok(rows.take(filter.newest).collect::<rusqlite::Result<_>>()?)
    }

    /// A car's `pit_stop` events that had begun by `until`, in order and as they stood then.
    pub fn pit_stops(&self, session: SessionKey, car: &str, until: Time) -> Result<Vec<Event>> {
        let read = |row: &Row| Ok(StoredEvent::read(row)?.event.seen_at(until));
        self.rows(sql!("race/pit_stops"), params![session, car, until], read)
    }

    pub fn count_pit_stops(&self, session: SessionKey, car: &str, until: Time) -> Result<u32> {
        self.value(sql!("race/count_pit_stops"), params![session, car, until])
    }

    /// A car's incident points according to its last incident up to `until`.
    pub fn reported_points(
        &self,
        session: SessionKey,
        car: &str,
        until: Time,
    ) -> Result<Option<u32>> {
        Ok(self
            .row(sql!("race/reported_points"), params![session, car, until], |row| row.get(0))?
            .flatten())
    }

    /// The sequence number of the event stored last, or 0.
    pub fn last_event_sequence(&self) -> Result<i64> {
        self.value(sql!("race/last_sequence"), [])
    }

    /// The first `limit` events of any session that were stored after `sequence`.
    pub fn events_after(&self, sequence: i64, limit: u32) -> Result<Vec<StoredEvent>> {
        self.rows(sql!("race/events_after"), params![sequence, limit], StoredEvent::read)
    }

    /// The best events for an FTS5 expression over folded text, each with its bm25 rank.
    pub fn search_events(&self, expression: &str, limit: u32) -> Result<Vec<(StoredEvent, f64)>> {
        let read = |row: &Row| Ok((StoredEvent::read(row)?, row.get(13)?));
        self.rows(sql!("race/search_events"), params![expression, limit], read)
    }

    /// The ids of the events that `source` told of in `span`, in any session.
    pub fn event_ids(&self, source: Source, span: Span) -> Result<Vec<String>> {
        self.rows(sql!("race/event_ids"), params![source, span.start, span.end], |row| row.get(0))
    }

    pub(super) fn event_id(
        &self,
        session: SessionKey,
        source: Source,
        event: &Event,
    ) -> Result<String> {
        let identity = self.row(sql!("race/session_identity"), [session], |row| row.try_into())?;
        let (scope, part): (String, String) = identity.unwrap_or_default();
        let cars: Vec<_> = event.cars.iter().map(|car| car.car.as_str()).collect();
        let (at_ms, session_ms) =
            (event.stamp.at.millis(), event.stamp.session_s.map(|s| (s * 1000.0).round()));
        let place = match (source, session_ms) {
            // These join a session by time, and keep their ids if they come to join another.
            (Source::Publisher | Source::Chat, _) => format!("{at_ms}"),
            // Within a subsession, the sim's clock is the same for every recording.
            (_, Some(session_ms)) if scope.parse::<u64>().is_ok() => {
                format!("{scope} {part} {session_ms}")
            }
            _ => format!("{scope} {part} {at_ms} {}", session_ms.unwrap_or_default()),
        };
        let (kind, source, cars) = (event.kind.name(), source as u8, cars.join(" "));
        let content = format!("{place} {source} {kind} {} {cars}", event.serial);
        Ok(format!("{:016x}", xxh3_64(content.as_bytes())))
    }
}

impl Tx<'_> {
    /// Stores an event, or replaces its earlier telling, and returns its id. It is deleted with
    /// `take`, if it has one.
    pub fn put_event(
        &self,
        session: SessionKey,
        source: Source,
        take: Option<TakeId>,
        event: &Event,
    ) -> Result<String> {
        let id = self.event_id(session, source, event)?;
        let folded = match fold(&event.text) {
            Cow::Owned(folded) => Some(folded),
            Cow::Borrowed(_) => None,
        };
        let (first, second) = (event.cars.first(), event.cars.get(1));
        let params = params![
            id,
            session,
            source,
            take,
            event.stamp.at,
            event.stamp.session_s,
            event.kind,
            event.lap,
            first.map(|car| &car.car),
            first.map(|car| &car.name),
            second.map(|car| &car.car),
            second.map(|car| &car.name),
            event.text,
            folded,
            Json(&event.facts),
        ];
        self.execute(sql!("race/put_event"), params)?;
        Ok(id)
    }

    pub fn remove_event(&self, id: &str) -> Result<()> {
        self.execute(sql!("race/remove_event"), [id]).map(drop)
    }
}
