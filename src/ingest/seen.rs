//! What ingest remembers of each path, so that a scan can tell what needs a turn.

use std::time::{Duration, Instant};

use crate::store::{FileRow, Stat};

#[derive(Default)]
pub struct Seen {
    /// As it was when last caught up; `None` if it needs a turn whatever it looks like.
    pub finished: Option<Stat>,
    pub read_bytes: u64,
    /// It has been found caught up since this process started.
    pub followed: bool,
    /// Why it could not be read, so that trying again writes nothing while that holds.
    pub failure: Option<String>,
    /// As it was at its last turn, and since when it has been so.
    tried: Option<(Stat, Instant)>,
}

impl Seen {
    /// At start. A file with unread bytes needs a turn: a setting or the parser may have changed.
    pub fn stored(row: &FileRow) -> Self {
        let finished = row.caught_up && row.cursor.offset >= row.stat.size;
        Self {
            finished: finished.then_some(row.stat),
            read_bytes: row.cursor.offset,
            ..Self::default()
        }
    }

    pub fn passed_over(stat: Stat) -> Self {
        Self { finished: Some(stat), ..Self::default() }
    }

    /// It has changed since its last turn.
    pub fn differs(&self, stat: Option<Stat>) -> bool {
        self.tried.map(|(tried, _)| tried) != stat
    }

    /// Notes the start of a turn, and returns how long the file has been seen unchanged.
    pub fn begin_turn(&mut self, stat: Stat) -> Duration {
        self.tried.take_if(|(tried, _)| *tried != stat);
        self.tried.get_or_insert((stat, Instant::now())).1.elapsed()
    }

    pub fn end_turn(&mut self, row: &FileRow) {
        self.finished = row.caught_up.then_some(row.stat);
        (self.read_bytes, self.followed, self.failure) = (row.cursor.offset, row.caught_up, None);
    }

    pub fn fail(&mut self, why: String) {
        (self.finished, self.followed, self.failure) = (None, false, Some(why));
    }
}
