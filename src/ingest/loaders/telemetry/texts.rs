//! Session texts: a file's own, those that it borrows, and those that stand without frames.

use serde::{Deserialize, Serialize};

use super::frames::describe;
use super::{Reading, remake};
use crate::formats::telemetry::{Mark, SessionInfo};
use crate::race::{Engine, Field, Output, Source};
use crate::store;
use crate::store::race::{HOLE_S, Ledger, SessionKey, Take};
use crate::time::Span;

/// A text can explain frames if it is from this long before their session began, or after them.
const BORROW_MARGIN_S: f64 = 600.0;
/// Two live files race each other, and so a text this late is simply applied late.
const LIVE_GRACE_S: f64 = 2.0;

/// The session text in force.
pub struct Text {
    pub info: SessionInfo,
    pub mark: Mark,
    /// For a borrowed text, the times of the frames that it is known to serve.
    serves: Option<Span>,
    unsaved: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub struct TextProgress {
    /// The file's own last text.
    mark: Option<Mark>,
    lineup_hash: u64,
    /// The scope, part and session of its last text that stood alone.
    alone: Option<(String, String, SessionKey)>,
}

impl Reading<'_> {
    pub(super) fn recall_text(&mut self) -> store::Result<()> {
        if let Some(mark) = self.progress.text.mark {
            let info = self.tx.file_text(self.file.id)?;
            self.text = info.map(|info| Text { info, mark, serves: None, unsaved: false });
        }
        Ok(())
    }

    pub(super) fn save_text(&mut self) -> store::Result<()> {
        self.note_borrowed()?;
        match self.text.as_ref().filter(|text| text.unsaved) {
            Some(text) => self.tx.save_file_text(self.file.id, &text.info),
            None => Ok(()),
        }
    }

    fn note_borrowed(&mut self) -> store::Result<()> {
        self.borrowed.take().map_or(Ok(()), |span| self.tx.note_borrower(self.file.id, span))
    }

    /// Makes `info` the text for the frames that follow.
    pub(super) fn hold_text(&mut self, mark: Mark, info: SessionInfo) {
        self.progress.text.mark = Some(mark);
        self.text = Some(Text { info, mark, serves: None, unsaved: true });
    }

    /// Returns whether there is a text for a frame. A file that has had none borrows one by time.
    pub(super) fn find_text(&mut self, mark: Mark, session_s: f64) -> store::Result<bool> {
        if self.text.as_ref().is_some_and(|text| text.serves.is_none()) {
            return Ok(true);
        }
        let at = mark.at;
        let eligible = Span::new(at.plus_seconds(-session_s), at).widened(BORROW_MARGIN_S);
        if !self
            .text
            .as_ref()
            .is_some_and(|text| text.serves.is_some_and(|serves| serves.contains(at)))
        {
            let held = self.text.take();
            if let Some((mark, next)) = self.tx.text_for(eligible, at)? {
                let soon = at.plus_seconds(HOLE_S);
                let serves = Some(Span::new(
                    at,
                    next.map_or(soon, |next| soon.min(next.plus_seconds(-0.001))),
                ));
                let info = match held.filter(|held| held.mark == mark) {
                    Some(held) => Some(held.info),
                    None => self.tx.text(mark)?,
                };
                self.text = info.map(|info| Text { info, mark, serves, unsaved: false });
            }
        }
        let wanted_until = self.text.as_ref().map_or(eligible.end, |text| at.max(text.mark.at));
        self.borrowed = Some(Span::new(eligible.start, wanted_until).or_over(self.borrowed));
        Ok(self.text.is_some())
    }

    pub(super) fn take_text(&mut self, mark: Mark, info: SessionInfo) -> store::Result<()> {
        let lineup_hash = info.lineup_hash();
        let new_lineup =
            std::mem::replace(&mut self.progress.text.lineup_hash, lineup_hash) != lineup_hash;
        if new_lineup
            && !self.is_pruned(mark.at)
            && self.tx.add_text(mark.at, lineup_hash, &info)?
        {
            self.recall_borrowers(mark)?;
        }
        let bookmark = self.progress.bookmark.as_ref();
        if bookmark.is_some_and(|bookmark| {
            bookmark.scope == info.scope && mark.at.seconds_since(bookmark.at) <= HOLE_S
        }) {
            self.brief(&info, mark)?;
        } else {
            self.take_text_alone(mark, &info, new_lineup)?;
        }
        self.hold_text(mark, info);
        Ok(())
    }

    /// Has the files that did without this text read again.
    fn recall_borrowers(&mut self, mark: Mark) -> store::Result<()> {
        self.note_borrowed()?;
        let grace_s = if self.arrived.is_some() { LIVE_GRACE_S } else { 0.0 };
        for file in self.tx.recall_borrowers(mark.at, grace_s)? {
            self.close_intake()?;
            self.reread.extend(remake::takes_of(self.tx, file, self.file.id)?);
        }
        if self.intake.is_none() { self.recall_intake() } else { Ok(()) }
    }

    /// With no frames beside it, a text still gives the roster and the sim's scoring.
    fn take_text_alone(
        &mut self,
        mark: Mark,
        info: &SessionInfo,
        new_lineup: bool,
    ) -> store::Result<()> {
        let session_num = info.likely_session();
        let part = info.part(session_num);
        let session = match &self.progress.text.alone {
            Some((scope, same, session))
                if (scope, same) == (&info.scope, &part)
                    && self.tx.session_span(*session)?.is_some() =>
            {
                Some(*session)
            }
            _ => self.sim_session(info, &part, mark)?,
        };
        let Some(session) = session else { return Ok(()) };
        self.progress.text.alone = Some((info.scope.clone(), part, session));

        // A text has no SessionTime. Its field is known by its hash, cut to fit a float exactly.
        let session_s = (mark.hash >> (u64::BITS - f64::MANTISSA_DIGITS)) as f64;
        let begun = || Take::new(session, Source::SessionText, Some(self.file.id), mark.at);
        let mut take = self.tx.text_take(session, self.file.id)?.unwrap_or_else(begun);
        if Ledger::new(self.tx, &take).has_field(session_s)? {
            return Ok(());
        }
        let is_new = take.id.is_none();
        describe(&mut take, info, session_num);
        (take.span.end, take.last_s, take.dated) = (mark.at, session_s, take.dated || mark.dated);
        self.tx.save_take(&mut take)?;

        let (mut engine, mut outputs) =
            (Engine::new(session_num, Source::SessionText, mark.at.into()), Vec::new());
        engine.brief(info, mark, &mut outputs);
        outputs.retain(|_| is_new || new_lineup);
        for output in &mut outputs {
            if let Output::Stint { stamp, .. } = output {
                stamp.session_s = None;
            }
        }
        let mut ledger = Ledger::new(self.tx, &take);
        ledger.write(outputs)?;
        ledger.put_field(&Field { session_s, ..engine.field() })?;
        self.settle(&mut take, Span::instant(mark.at), is_new)
    }
}
