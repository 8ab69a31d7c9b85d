//! Telemetry files to sessions. `docs/telemetry.md` explains why the order of files does not matter.

mod frames;
mod publisher;
mod remake;
mod results;
mod sessions;
mod texts;

use serde::{Deserialize, Serialize};

use self::frames::{Bookmark, Intake};
use self::texts::{Text, TextProgress};
use super::{File, LoadError, Loader, Next, Release};
use crate::formats::Input;
use crate::formats::telemetry::{self, Mark, Record, Resume};
use crate::store::race::Take;
use crate::store::{self, FileId, Tx};
use crate::time::{Span, Time};

/// It remembers nothing between turns: all its state is in the database.
pub struct Telemetry;

/// What commits with a file's cursor.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Progress {
    /// Its last frame.
    bookmark: Option<Bookmark>,
    text: TextProgress,
    /// Frames that no session text explains.
    orphans: u64,
}

/// One turn at one file.
struct Reading<'a> {
    tx: &'a Tx<'a>,
    file: &'a File<'a>,
    modified: Time,
    arrived: Option<Time>,
    progress: Progress,
    text: Option<Text>,
    intake: Option<Intake>,
    /// The times of the texts that would matter to this turn's borrowing frames.
    borrowed: Option<Span>,
    /// The times at which publishers' records have changed, or may join another session.
    backlog: Option<Span>,
    /// A publisher's record has arrived just now.
    published_live: bool,
    reread: Vec<FileId>,
}

impl Loader for Telemetry {
    fn version(&self) -> u32 {
        telemetry::PARSER_VERSION
    }

    fn load(&mut self, tx: &Tx, file: &File, input: &mut Input) -> Result<Next, LoadError> {
        let (mut resume, progress): (Resume, Progress) = input.cursor.state()?.unwrap_or_default();
        let mut reading = Reading {
            tx,
            file,
            modified: input.file.modified,
            arrived: input.file.arrived,
            progress,
            text: None,
            intake: None,
            borrowed: None,
            backlog: None,
            published_live: false,
            reread: Vec::new(),
        };
        reading.recall_text()?;
        reading.recall_intake()?;
        let mut outcome = Ok(());
        telemetry::read(input, &mut resume, &mut |mark, record| {
            // A file that is to be read again from its start has nothing more to do in this turn.
            if outcome.is_ok() && !reading.reread.contains(&file.id) {
                outcome = reading.take(mark, record);
            }
        })?;
        outcome?;
        reading.finish(input.has_more())?;
        if reading.progress.orphans > 0 && !reading.reread.contains(&file.id) {
            input.refuse(format!(
                "{} frames have no irsdk.session_info to name their cars; they are read once \
                 any telemetry file has one from their time",
                reading.progress.orphans
            ));
        }
        input.cursor.set_state(&(resume, reading.progress))?;
        Ok(if reading.reread.is_empty() { Next::Continue } else { Next::Reread(reading.reread) })
    }

    fn release(&mut self, tx: &Tx, file: FileId, why: Release) -> store::Result<()> {
        match why {
            Release::Rebuild => tx.remove_takes_of(file),
            Release::Forgotten => publisher::work_through(tx, file, None),
        }
    }
}

impl Reading<'_> {
    fn take(&mut self, mark: Mark, record: Record) -> store::Result<()> {
        match record {
            Record::Frame(frame) => self.take_frame(mark, &frame),
            Record::SessionInfo(info) => self.take_text(mark, *info),
            Record::Preamble(info) => {
                self.hold_text(mark, *info);
                Ok(())
            }
            Record::Results(results) => self.take_results(mark, &results),
            Record::Published(..) if self.is_pruned(mark.at) => Ok(()),
            Record::Published(record, ordinal) => {
                let at = self.tx.put_record(mark, ordinal, &record)?;
                self.backlog = Some(Span::instant(at).or_over(self.backlog));
                self.published_live = self.arrived.is_some();
                Ok(())
            }
        }
    }

    fn finish(&mut self, more_to_read: bool) -> store::Result<()> {
        self.close_intake()?;
        self.save_text()?;
        if let Some(span) = self.backlog {
            self.tx.add_backlog(self.file.id, span)?;
        }
        if more_to_read {
            return Ok(());
        }
        publisher::work_through(self.tx, self.file.id, self.arrived.filter(|_| self.published_live))
    }

    fn is_pruned(&self, at: Time) -> bool {
        self.file.pruned_before.is_some_and(|before| at < before)
    }

    /// Saves a take that has changed within `span`. Publishers' records may come to join it, unless
    /// it has only grown live and in step with them.
    fn settle(&mut self, take: &mut Take, span: Span, is_new: bool) -> store::Result<()> {
        self.tx.save_take(take)?;
        self.tx.settle_session(take.session, span, self.arrived)?;
        if is_new || self.arrived.is_none() || publisher::ran_ahead(self.tx, take, span)? {
            self.backlog = Some(publisher::reach(take, span, is_new).or_over(self.backlog));
        }
        Ok(())
    }
}
