//! Lets `benches/chat` time a search without a socket. It is no part of the public interface.

use std::path::Path;

use crate::search::{Query, chat};
use crate::store::Reader;
use crate::store::chat::ChatFilter;
use crate::time::Time;

pub struct ChatSearch(Reader);

impl ChatSearch {
    pub fn open(db: &Path) -> anyhow::Result<Self> {
        Ok(Self(Reader::open(db)?))
    }

    /// Fetches the ten best messages, and returns their scores.
    pub fn top(
        &mut self,
        words: &str,
        username: Option<&str>,
        millis: Option<(i64, i64)>,
    ) -> anyhow::Result<Vec<f64>> {
        let (since, until) =
            millis.map(|(a, b)| (Time::from_millis(a), Time::from_millis(b))).unzip();
        let filter = ChatFilter { username: username.map(Into::into), channel: None, since, until };
        let found = self.0.read(|db| chat::search(db, &Query::parse(words)?, &filter, 10))?;
        Ok(found.hits.iter().map(|hit| hit.score).collect())
    }
}
