//! Publishers' records to sessions. They are stored as they come, from any file, and then worked
//! through in time order from just before the earliest that is new.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::formats::telemetry::Mark;
use crate::formats::telemetry::publisher::{Published, Subject};
use crate::formats::telemetry::sim::SessionKind;
use crate::race::{Feed, Output, Source};
use crate::store::race::{Host, Ledger, SessionKey, Take};
use crate::store::{self, FileId, Tx};
use crate::time::{Span, Time};

/// A silence this long ends a session, and nothing after it depends on anything before.
const SILENCE_S: f64 = 1800.0;
/// Records join a session of the sim's from this long before it to this long after.
const JOIN_S: f64 = 60.0;
/// Checkpoints are this far apart, and are kept for this long.
const CHECKPOINT_MS: i64 = 5000;
const CHECKPOINTS_S: f64 = 120.0;
/// A borrowed roster is looked at again this often.
const BORROW_EVERY_S: f64 = 1.0;

/// The times of the records that may join another session now that `take` covers `added`.
pub fn reach(take: &Take, added: Span, is_new: bool) -> Span {
    let has_clock = is_new && matches!(take.source, Source::Frames | Source::SingleCar);
    let began = if has_clock { take.span.start.plus_seconds(-take.first_s) } else { added.start };
    Span::new(began, added.end).widened(JOIN_S)
}

/// Whether records came too long before the frames that `take` has `added` to join them. It looks
/// only once in [`JOIN_S`], since a publisher whose clock is fast is always ahead.
pub fn ran_ahead(tx: &Tx, take: &Take, added: Span) -> store::Result<bool> {
    let period = |time: Time| (time.epoch() / JOIN_S) as u64;
    let near = Span::new(added.start, added.end.plus_seconds(JOIN_S));
    Ok(period(added.start) != period(added.end) && tx.is_published_elsewhere(take.session, near)?)
}

/// Works through what `file` has left to be done. `arrived` is set if its records came just now.
pub fn work_through(tx: &Tx, file: FileId, arrived: Option<Time>) -> store::Result<()> {
    let Some(backlog) = tx.claim_backlog(file)? else { return Ok(()) };
    let Some(changed) = tx.records_span(backlog)? else { return Ok(()) };
    let (start, state) = match checkpoint_before(tx, changed)? {
        Some((at, state)) => (next_instant(at), Some(state)),
        None => (up_to_silence(tx, changed.start, -SILENCE_S)?, None),
    };
    let span = Span::new(start, up_to_silence(tx, changed.end, SILENCE_S)?);
    // Events are replaced rather than deleted, so that subscribers do not hear of them again.
    let unconfirmed = tx.event_ids(Source::Publisher, span)?.into_iter().collect();
    let touched = tx.unpublish(span)?;
    let mut run = Run {
        tx,
        hosts: hosts(tx, span)?,
        state,
        end: span.end,
        unconfirmed,
        touched,
        outputs: Vec::new(),
    };
    tx.each_record(span, |mark, ordinal, record| run.take(mark, ordinal, record))?;
    run.save_checkpoint()?;
    let live =
        run.leave_session()?.map(|state| state.take.session).filter(|_| changed.end == span.end);
    tx.remove_checkpoints(Span::new(
        start.plus_seconds(-SILENCE_S),
        span.end.plus_seconds(-CHECKPOINTS_S),
    ))?;
    run.unconfirmed.iter().try_for_each(|id| tx.remove_event(id))?;
    for session in run.touched.into_iter().collect::<HashSet<_>>() {
        tx.settle_session(session, span, arrived.filter(|_| Some(session) == live))?;
        tx.remove_if_unpublished(session)?;
    }
    Ok(())
}

fn next_instant(time: Time) -> Time {
    Time::from_millis(time.millis() + 1)
}

fn checkpoint_before(tx: &Tx, changed: Span) -> store::Result<Option<(Time, State)>> {
    let before = Span::new(
        changed.start.plus_seconds(-SILENCE_S),
        Time::from_millis(changed.start.millis() - 1),
    );
    let found: Option<(Time, State)> = tx.checkpoint(before)?;
    // The first roster also names the cars of the records before it.
    let has_roster = tx.first_record(Subject::Session, changed)?.is_some();
    Ok(found.filter(|(_, state)| state.feed.entrants.published.is_some() || !has_roster))
}

/// The last record before a silence, going from `time` in the direction of `step_s`.
fn up_to_silence(tx: &Tx, mut time: Time, step_s: f64) -> store::Result<Time> {
    loop {
        let within = Span::instant(time).union(Span::instant(time.plus_seconds(step_s)));
        let found = tx
            .records_span(within)?
            .map(|found| if step_s < 0.0 { found.start } else { found.end });
        match found {
            Some(further) if further != time => time = further,
            _ => return Ok(time),
        }
    }
}

/// Each host, and if it is known only by its results, the drivers in them.
fn hosts(tx: &Tx, span: Span) -> store::Result<Vec<(Host, Vec<String>)>> {
    let with_drivers = |host: Host| {
        let results =
            if host.source == Source::Results { tx.results(&host.session)? } else { Vec::new() };
        Ok((host, results.into_iter().flat_map(|line| line.drivers).collect()))
    };
    tx.hosts(span.widened(JOIN_S))?.into_iter().map(with_drivers).collect()
}

/// What a checkpoint holds.
#[derive(Serialize, Deserialize)]
struct State {
    feed: Feed,
    take: Take,
    /// How many sessions have begun at the same time as this one.
    twins: u32,
    borrowed_at: Option<Time>,
}

struct Run<'a> {
    tx: &'a Tx<'a>,
    hosts: Vec<(Host, Vec<String>)>,
    state: Option<State>,
    end: Time,
    /// Stored events that have not been told again.
    unconfirmed: HashSet<String>,
    touched: Vec<SessionKey>,
    outputs: Vec<Output>,
}

impl Run<'_> {
    fn take(&mut self, mark: Mark, ordinal: u32, record: Published) -> store::Result<()> {
        let at = mark.at;
        if let Some(last) = self.state.as_ref().map(|state| state.take.span.end) {
            let silent = at.seconds_since(last) > SILENCE_S;
            let recent = self.end.seconds_since(last) < CHECKPOINTS_S;
            if recent && at.millis() / CHECKPOINT_MS != last.millis() / CHECKPOINT_MS {
                self.save_checkpoint()?;
            }
            if silent {
                self.leave_session()?;
            }
        }
        let mut state = self.state_for(at, &record)?;
        self.borrow_roster(&mut state, at)?;
        state.feed.apply(at, ordinal, record, &mut self.outputs);
        state.take.span.end = at;
        state.take.dated |= mark.dated;
        let mut ledger = Ledger::new(self.tx, &state.take);
        ledger.write(self.outputs.drain(..))?;
        for id in ledger.told {
            self.unconfirmed.remove(&id);
        }
        self.state = Some(state);
        Ok(())
    }

    /// Takes the state out of `self`, in the session that `record` belongs to.
    fn state_for(&mut self, at: Time, record: &Published) -> store::Result<State> {
        let fresh = if self.state.is_none() { Some(self.fresh_feed(at)?) } else { None };
        let feed = fresh.as_ref().or(self.state.as_ref().map(|state| &state.feed));
        let host = feed.and_then(|feed| self.host(at, feed, record));
        let stays = |state: &mut State| {
            host.map_or_else(|| !state.feed.is_ended_by(record), |host| host == state.take.session)
        };
        if let Some(state) = self.state.take_if(stays) {
            return Ok(state);
        }
        let (mut feed, twins) = match self.leave_session()? {
            Some(State { feed, take, twins, .. }) => {
                (feed, if take.span.start == at { twins + 1 } else { 0 })
            }
            None => (fresh.unwrap_or_default(), 0),
        };
        feed.begin_session();
        let id = format!("publisher-{}-{twins}", at.millis());
        let session = match host.map_or_else(|| self.tx.session_key(&id), |host| Ok(Some(host)))? {
            Some(session) => session,
            None => self.tx.add_session(&id, "publisher", "")?,
        };
        let take = Take { ordinal: twins, ..Take::new(session, Source::Publisher, None, at) };
        Ok(State { feed, take, twins, borrowed_at: None })
    }

    fn fresh_feed(&self, at: Time) -> store::Result<Feed> {
        let mut feed = Feed::default();
        let soon = Span::new(at, at.plus_seconds(SILENCE_S));
        if let Some(Published::Session(drivers)) = self.tx.first_record(Subject::Session, soon)? {
            feed.entrants.published = Some(drivers.roster());
        }
        Ok(feed)
    }

    /// The nearest session of the sim's that nothing in the records rules out.
    fn host(&self, at: Time, feed: &Feed, record: &Published) -> Option<SessionKey> {
        let kind = feed.type_after(record).filter(|_| !self.hosts.is_empty()).map(SessionKind::of);
        let fits = |(host, drivers): &&(Host, Vec<String>)| {
            let its_kind = host.session.session_type.as_deref().map(SessionKind::of);
            // Results may be of any race of that hour, so they must share a driver.
            let mut listed = feed.entrants.published.iter().flat_map(|roster| &roster.entries);
            Span::new(host.began, host.recorded.end).widened(JOIN_S).contains(at)
                && kind.zip(its_kind).is_none_or(|(kind, its_kind)| kind == its_kind)
                && (host.source != Source::Results
                    || listed.any(|entry| drivers.contains(&entry.name)))
        };
        let distance = |host: &Host| {
            let outside_ms = (host.recorded.start.millis() - at.millis())
                .max(at.millis() - host.recorded.end.millis());
            (host.source == Source::Results, outside_ms.max(0), host.source)
        };
        let hosts = self.hosts.iter().filter(fits).map(|(host, _)| host);
        hosts.min_by_key(|host| distance(host)).map(|host| host.session.key)
    }

    /// Without a roster of their own, records name their cars from the recording that they join.
    fn borrow_roster(&mut self, state: &mut State, at: Time) -> store::Result<()> {
        let due = state.borrowed_at.is_none_or(|then| at.seconds_since(then) >= BORROW_EVERY_S);
        let recorded =
            |host: &&Host| host.session.key == state.take.session && host.source != Source::Results;
        if due
            && state.feed.entrants.published.is_none()
            && let Some(host) = self.hosts.iter().map(|(host, _)| host).find(recorded)
        {
            state.borrowed_at = Some(at);
            state.feed.entrants.borrowed = self.tx.roster(host.session.key, host.source, at)?;
            state.feed.tell_roster(at, &mut self.outputs);
        }
        Ok(())
    }

    fn save_take(&mut self) -> store::Result<()> {
        let Some(State { feed, take, .. }) = &mut self.state else { return Ok(()) };
        take.session_type.clone_from(&feed.session_type);
        take.cars = feed.cars() as u32;
        self.touched.push(take.session);
        self.tx.save_take(take)
    }

    /// Replaces any checkpoint of the same few seconds.
    fn save_checkpoint(&mut self) -> store::Result<()> {
        self.save_take()?;
        let Some(state) = &self.state else { return Ok(()) };
        let at = state.take.span.end;
        self.tx.remove_checkpoints(Span::new(
            Time::from_millis(at.millis() - at.millis() % CHECKPOINT_MS),
            at,
        ))?;
        self.tx.add_checkpoint(at, state)
    }

    fn leave_session(&mut self) -> store::Result<Option<State>> {
        self.save_take()?;
        Ok(self.state.take())
    }
}
