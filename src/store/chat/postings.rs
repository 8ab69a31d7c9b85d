//! The lists of shown messages by key, by speaker and by channel.
//!
//! They are tables rather than indexes so that a batch can enter each in its own order, which is
//! several times quicker than having SQLite seek in each for every row.

use std::fmt::Write;

use super::key::Key;
use crate::store::{Result, Tx};

struct Posting {
    key: Key,
    speaker: i64,
    channel: i64,
    /// 1 to list the message, -1 to take it off.
    sign: i64,
}

#[derive(Default)]
pub(super) struct Postings(Vec<Posting>);

impl Postings {
    pub fn push(&mut self, key: Key, speaker: i64, channel: i64, sign: i64) {
        self.0.push(Posting { key, speaker, channel, sign });
    }

    pub fn write(&mut self, tx: &Tx) -> Result<()> {
        let by_key = |posting: &Posting| (0, posting.key.0);
        self.write_list(tx, by_key, sql!("chat/list_keys"), sql!("chat/unlist_keys"))?;
        let by_speaker = |posting: &Posting| (posting.speaker, posting.key.stamp().0);
        self.write_list(tx, by_speaker, sql!("chat/list_speaker"), sql!("chat/unlist_speaker"))?;
        let by_channel = |posting: &Posting| (posting.channel, posting.key.stamp().0);
        self.write_list(tx, by_channel, sql!("chat/list_channel"), sql!("chat/unlist_channel"))?;
        self.0.clear();
        Ok(())
    }

    /// `entry` gives a posting's owner and value. Each statement takes an owner and a JSON array
    /// of values.
    fn write_list(
        &self,
        tx: &Tx,
        entry: impl Fn(&Posting) -> (i64, i64),
        list: &str,
        unlist: &str,
    ) -> Result<()> {
        let mut entries: Vec<_> =
            self.0.iter().map(|posting| (entry(posting), posting.sign)).collect();
        entries.sort_unstable();
        for owned in entries.chunk_by(|((a, _), _), ((b, _), _)| a == b) {
            let ((owner, _), _) = owned[0];
            let (mut added, mut removed) = (String::new(), String::new());
            for same in owned.chunk_by(|(a, _), (b, _)| a == b) {
                let ((_, value), _) = same[0];
                let _ = match same.iter().map(|(_, sign)| sign).sum::<i64>() {
                    0 => Ok(()),
                    1.. => write!(added, ",{value}"),
                    _ => write!(removed, ",{value}"),
                };
            }
            for (sql, values) in [(unlist, removed), (list, added)] {
                if let Some(values) = values.strip_prefix(',') {
                    tx.execute(sql, (owner, format!("[{values}]")))?;
                }
            }
        }
        Ok(())
    }
}
