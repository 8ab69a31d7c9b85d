//! The lists of shown messages by key, by speaker and by channel.
//!
//! They are tables rather than indexes so that a batch can enter each in its own order, which is
//! several times quicker than having SQLite seek in each for every row.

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

    /// Needs no database, so it can run beside the writer.
    pub fn sort(self) -> Lists {
        Lists {
            keys: self.edits(|posting| (0, posting.key.0)),
            speakers: self.edits(|posting| (posting.speaker, posting.key.stamp().0)),
            channels: self.edits(|posting| (posting.channel, posting.key.stamp().0)),
        }
    }

    /// `entry` gives a posting's owner and value.
    fn edits(&self, entry: impl Fn(&Posting) -> (i64, i64)) -> Vec<Edit> {
        let mut entries: Vec<_> =
            self.0.iter().map(|posting| (entry(posting), posting.sign)).collect();
        entries.sort_unstable();
        let edit = |owned: &[((i64, i64), i64)]| {
            let ((owner, _), _) = owned[0];
            let (mut added, mut removed) = (Vec::new(), Vec::new());
            for same in owned.chunk_by(|(a, _), (b, _)| a == b) {
                let ((_, value), _) = same[0];
                match same.iter().map(|(_, sign)| sign).sum::<i64>() {
                    0 => {}
                    1.. => added.push(value),
                    _ => removed.push(value),
                }
            }
            Edit { owner, added: json_array(&added), removed: json_array(&removed) }
        };
        entries.chunk_by(|((a, _), _), ((b, _), _)| a == b).map(edit).collect()
    }
}

/// The changes to each list, in its own order.
pub(super) struct Lists {
    keys: Vec<Edit>,
    speakers: Vec<Edit>,
    channels: Vec<Edit>,
}

/// The values of one owner, as JSON arrays.
struct Edit {
    owner: i64,
    added: Option<String>,
    removed: Option<String>,
}

impl Lists {
    pub fn write(self, tx: &Tx) -> Result<()> {
        for (edits, list, unlist) in [
            (self.keys, sql!("chat/list_keys"), sql!("chat/unlist_keys")),
            (self.speakers, sql!("chat/list_speaker"), sql!("chat/unlist_speaker")),
            (self.channels, sql!("chat/list_channel"), sql!("chat/unlist_channel")),
        ] {
            for Edit { owner, added, removed } in edits {
                for (sql, values) in [(unlist, removed), (list, added)] {
                    values.map(|values| tx.execute(sql, (owner, values))).transpose()?;
                }
            }
        }
        Ok(())
    }
}

fn json_array(values: &[i64]) -> Option<String> {
    serde_json::to_string(values).ok().filter(|_| !values.is_empty())
}
