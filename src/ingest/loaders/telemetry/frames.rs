//! Frames to takes. A frame is passed over if a take has its moment, goes on from the take that
//! ends just before it, or else begins a take of its own.

use serde::{Deserialize, Serialize};

use super::{Reading, remake};
use crate::formats::telemetry::{Frame, Mark, SessionInfo};
use crate::race::{Engine, Output, Source, Stamp};
use crate::store::race::{HOLE_S, Ledger, SessionKey, Take};
use crate::store::{self, Tx};
use crate::time::{Span, Time};

/// Of two recorders at work, the second takes over only when the first falls this far behind.
const HANDOVER_S: f64 = 2.0;

/// Where a file's last frame was.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bookmark {
    pub scope: String,
    pub at: Time,
    session_num: u32,
    source: Source,
    /// `None` if it was pruned.
    session: Option<SessionKey>,
    session_s: f64,
    /// Since when the file has had no hole.
    unbroken_since_s: f64,
    /// Another recorder's take had that frame.
    shadowed: bool,
}

/// What is becoming of the frames in hand.
pub enum Intake {
    Recording(Box<Recording>),
    /// This take has them already.
    Passing(Box<Take>),
}

pub struct Recording {
    take: Take,
    engine: Engine,
    /// The next take, which the frames may run into.
    next: Option<Take>,
    /// From where the take ended before this turn to where it ends now.
    added: Option<Span>,
    is_new: bool,
    outputs: Vec<Output>,
}

impl Recording {
    fn of(tx: &Tx, take: Take, engine: Engine) -> store::Result<Box<Self>> {
        let next = tx.take_after(take.session, take.source, take.first_s)?;
        let is_new = take.id.is_none();
        Ok(Box::new(Self { take, engine, next, added: None, is_new, outputs: Vec::new() }))
    }

    fn brief(&mut self, tx: &Tx, info: &SessionInfo, mark: Mark) -> store::Result<()> {
        if self.engine.brief(info, mark, &mut self.outputs) {
            let session_num = self.take.ordinal;
            describe(&mut self.take, info, session_num);
            self.touch(tx, self.take.span.end)?;
        }
        Ok(())
    }

    fn advance(&mut self, tx: &Tx, frame: &Frame, mark: Mark) -> store::Result<()> {
        self.touch(tx, mark.at)?;
        self.engine.advance(frame, mark.at, &mut self.outputs);
        if frame.session_s() == self.take.first_s {
            self.take.from_start = self.engine.is_at_start();
        }
        (self.take.span.end, self.take.last_s) = (mark.at, frame.session_s());
        self.take.dated |= mark.dated;
        if self.outputs.is_empty() {
            Ok(())
        } else {
            Ledger::new(tx, &self.take).write(self.outputs.drain(..))
        }
    }

    fn touch(&mut self, tx: &Tx, at: Time) -> store::Result<()> {
        if self.added.is_none() {
            tx.save_take(&mut self.take)?;
            // It was stored only as the newest. The engine hands it over again if it is to be kept.
            Ledger::new(tx, &self.take).remove_field(self.take.last_s)?;
            self.added = Some(Span::instant(self.take.span.end));
        }
        self.added = Some(Span::instant(at).or_over(self.added));
        Ok(())
    }

    fn goes_on_to(&self, session_s: f64) -> bool {
        session_s > self.take.last_s
            && session_s - self.take.last_s <= HOLE_S
            && self.next.as_ref().is_none_or(|next| session_s < next.first_s)
    }
}

/// Notes in a take what the session text says of its session.
pub fn describe(take: &mut Take, info: &SessionInfo, session_num: u32) {
    take.ordinal = session_num;
    take.track.clone_from(&info.track);
    take.layout.clone_from(&info.layout);
    take.track_m = info.track_m;
    take.session_type = info.session(session_num).and_then(|session| session.session_type.clone());
    take.cars = info.roster.entries.len() as u32;
}

impl Reading<'_> {
    /// Picks up the take that the file's last turn was recording.
    pub(super) fn recall_intake(&mut self) -> store::Result<()> {
        let Some(Bookmark { session: Some(session), source, session_s, .. }) =
            self.progress.bookmark
        else {
            return Ok(());
        };
        if self.tx.session_span(session)?.is_none() {
            self.progress.bookmark = None;
        } else if let Some(take) = self.tx.take_until(session, source, session_s)?
            && (take.file, take.last_s) == (Some(self.file.id), session_s)
            && let Some(engine) = self.tx.engine(&take)?
        {
            self.intake = Some(Intake::Recording(Recording::of(self.tx, take, engine)?));
        }
        Ok(())
    }

    pub(super) fn close_intake(&mut self) -> store::Result<()> {
        let Some(Intake::Recording(mut recording)) = self.intake.take() else { return Ok(()) };
        let Some(added) = recording.added else { return Ok(()) };
        let mut ledger = Ledger::new(self.tx, &recording.take);
        ledger.write(recording.outputs)?;
        ledger.put_field(&recording.engine.field())?;
        self.tx.save_engine(&recording.take, &recording.engine)?;
        self.settle(&mut recording.take, added, recording.is_new)?;
        self.reclaim_offline_takes(&recording.take)
    }

    pub(super) fn take_frame(&mut self, mark: Mark, frame: &Frame) -> store::Result<()> {
        if !self.find_text(mark, frame.session_s())? {
            self.progress.orphans += 1;
            return Ok(());
        }
        let Some(mut bookmark) = self.bookmark_at(mark, frame)? else { return Ok(()) };
        let session_s = bookmark.session_s;
        let is_same_session =
            |take: &Take| (Some(take.session), take.source) == (bookmark.session, bookmark.source);
        let keeps_intake = match &self.intake {
            Some(Intake::Recording(recording)) => {
                is_same_session(&recording.take) && recording.goes_on_to(session_s)
            }
            Some(Intake::Passing(take)) => {
                is_same_session(take) && (take.first_s..=take.last_s).contains(&session_s)
            }
            None => false,
        };
        if !keeps_intake {
            self.close_intake()?;
            self.intake = self.choose_intake(&bookmark, mark)?;
        }
        self.join_next_take(session_s)?;
        match (&mut self.intake, &self.text) {
            (Some(Intake::Recording(recording)), Some(text)) => {
                recording.brief(self.tx, &text.info, text.mark)?;
                recording.advance(self.tx, frame, mark)?;
                bookmark.shadowed = false;
            }
            (Some(Intake::Passing(_)), _) => self.pass_over(&mut bookmark)?,
            _ => {}
        }
        self.progress.bookmark = Some(bookmark);
        Ok(())
    }

    /// `None` without a session text.
    fn bookmark_at(&mut self, mark: Mark, frame: &Frame) -> store::Result<Option<Bookmark>> {
        let Some(info) = self.text.as_ref().map(|text| &text.info) else { return Ok(None) };
        let (at, session_s) = (mark.at, frame.session_s());
        let session_num = frame.session_num().unwrap_or_else(|| info.likely_session());
        let source = if frame.is_single_car() { Source::SingleCar } else { Source::Frames };
        let last = self.progress.bookmark.take();
        let last = last.filter(|last| {
            (&last.scope, last.session_num, last.source) == (&info.scope, session_num, source)
        });
        let step_s = last.as_ref().map_or(f64::NAN, |last| session_s - last.session_s);
        let session = match last {
            Some(last)
                if step_s.abs() <= HOLE_S && (last.session.is_some() || self.is_pruned(at)) =>
            {
                return Ok(Some(Bookmark { at, session_s, ..last }));
            }
            // With no clock to say otherwise, a later frame is of the same session.
            Some(last) if step_s > 0.0 && !mark.dated => last.session,
            _ => self.frame_session(info, session_num, mark, session_s)?,
        };
        let (scope, unbroken_since_s) = (info.scope.clone(), session_s);
        Ok(Some(Bookmark {
            scope,
            at,
            session_num,
            source,
            session,
            session_s,
            unbroken_since_s,
            shadowed: false,
        }))
    }

    /// Follows the file through a take that has its frames already.
    fn pass_over(&mut self, bookmark: &mut Bookmark) -> store::Result<()> {
        let Some(Intake::Passing(take)) = &self.intake else { return Ok(()) };
        let is_own = take.file == Some(self.file.id);
        let at_end = bookmark.session_s == take.last_s;
        // The same frame at the same time is a copy's, and there is no first recorder to wait for.
        bookmark.shadowed = !(is_own || at_end && bookmark.at == take.span.end);
        if !at_end || bookmark.unbroken_since_s > take.first_s {
            return Ok(());
        }
        if self.tx.remove_take_if_outdated(take)? {
            self.reread.push(self.file.id);
        } else if !is_own {
            self.tx.note_copy(take, self.file.id)?;
        }
        Ok(())
    }

    /// Applies a text that comes among the frames.
    pub(super) fn brief(&mut self, info: &SessionInfo, mark: Mark) -> store::Result<()> {
        if let Some(session_s) = self.progress.bookmark.as_ref().map(|last| last.session_s) {
            self.join_next_take(session_s)?;
        }
        match &mut self.intake {
            Some(Intake::Recording(recording)) => recording.brief(self.tx, info, mark),
            _ => Ok(()),
        }
    }

    /// A take just after `session_s` began without the record in hand, so it is made again. It goes
    /// first, or it would take with it an event that both tell of.
    fn join_next_take(&mut self, session_s: f64) -> store::Result<()> {
        let Some(Intake::Recording(recording)) = &mut self.intake else { return Ok(()) };
        let Take { session, source, .. } = recording.take;
        while let Some(next) =
            recording.next.as_ref().filter(|next| next.first_s - session_s <= HOLE_S)
        {
            if next.file == recording.take.file && next.first_s == next.last_s {
                // One frame of this file had a wild time.
                self.tx.remove_take(next)?;
            } else if let Some(holder) = remake::take(self.tx, next, self.file.id)? {
                self.reread.push(holder);
            } else {
                break;
            }
            recording.next = self.tx.take_after(session, source, session_s)?;
        }
        Ok(())
    }

    fn choose_intake(&self, bookmark: &Bookmark, mark: Mark) -> store::Result<Option<Intake>> {
        let Bookmark { session: Some(session), source, session_s, session_num, .. } = *bookmark
        else {
            return Ok(None);
        };
        let own = Some(self.file.id);
        let before = self.tx.take_until(session, source, session_s)?;
        let before = before.filter(|before| session_s - before.last_s <= HOLE_S);
        let mut take = Take {
            first_s: session_s,
            last_s: session_s,
            ordinal: session_num,
            ..Take::new(session, source, own, mark.at)
        };
        let mut engine = None;
        if let Some(before) = before {
            let following = bookmark.shadowed
                && self.arrived.is_some()
                && session_s - before.last_s < HANDOVER_S;
            if session_s <= before.last_s || following {
                return Ok(Some(Intake::Passing(before.into())));
            }
            engine = self.tx.engine(&before)?;
            if before.file == own && engine.is_some() {
                take = before;
            } else if let Some(text) = &self.text {
                describe(&mut take, &text.info, session_num);
            }
        }
        let stamp = Stamp { at: mark.at, session_s: Some(session_s) };
        let engine = engine.unwrap_or_else(|| Engine::new(session_num, source, stamp));
        let recording = Recording::of(self.tx, take, engine)?;
        // The file's own time is running backwards.
        let is_late = recording.is_new && session_s < bookmark.unbroken_since_s;
        Ok((!is_late).then_some(Intake::Recording(recording)))
    }
}
