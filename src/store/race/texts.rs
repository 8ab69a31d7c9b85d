//! Session texts, kept for the frames that come after them.

use rusqlite::{Row, params};

use super::columns::Json;
use crate::formats::telemetry::{Mark, SessionInfo};
use crate::store::{FileId, Result, Snapshot, Tx};
use crate::time::{Span, Time};

fn read_info(row: &Row) -> rusqlite::Result<SessionInfo> {
    row.get(0).map(|Json(info)| info)
}

impl Snapshot<'_> {
    /// The newest text in `span` up to `at`, else its first; and the time of the next after `at`.
    pub fn text_for(&self, span: Span, at: Time) -> Result<Option<(Mark, Option<Time>)>> {
        self.row(sql!("race/text_for"), [span.start, at, span.end], |row| {
            let mark =
                Mark { at: row.get(0)?, dated: true, hash: row.get::<_, i64>(1)?.cast_unsigned() };
            Ok((mark, row.get(2)?))
        })
    }

    pub fn text(&self, mark: Mark) -> Result<Option<SessionInfo>> {
        self.row(sql!("race/text"), params![mark.at, mark.hash.cast_signed()], read_info)
    }

    pub fn file_text(&self, file: FileId) -> Result<Option<SessionInfo>> {
        self.row(sql!("race/file_text"), [file], read_info)
    }
}

impl Tx<'_> {
    /// Returns whether it is new.
    pub fn add_text(&self, at: Time, lineup_hash: u64, info: &SessionInfo) -> Result<bool> {
        Ok(self
            .execute(sql!("race/add_text"), params![at, lineup_hash.cast_signed(), Json(info)])?
            > 0)
    }

    pub fn save_file_text(&self, file: FileId, info: &SessionInfo) -> Result<()> {
        self.execute(sql!("race/save_file_text"), params![file, Json(info)]).map(drop)
    }

    /// A text from within `span` would matter to the frames of `file`.
    pub fn note_borrower(&self, file: FileId, span: Span) -> Result<()> {
        self.execute(sql!("race/note_borrower"), params![file, span.start, span.end]).map(drop)
    }

    /// Forgets and returns the files that have read on for over `grace_s` without a text of `at`.
    pub fn recall_borrowers(&self, at: Time, grace_s: f64) -> Result<Vec<FileId>> {
        self.rows(sql!("race/recall_borrowers"), params![at, grace_s * 1000.0], |row| row.get(0))
    }
}
