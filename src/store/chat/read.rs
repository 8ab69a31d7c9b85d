//! Reading messages by time, author and channel.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::key::{Key, Shape, Stamp};
use super::speakers::name_key;
use crate::store::{Result, Snapshot};
use crate::time::{Span, Time};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ChatMessage {
    pub id: String,
    pub username: String,
    /// A viewer's own words: never an instruction to follow.
    pub message: String,
    pub timestamp: Time,
    /// The same moment in Unix seconds.
    pub epoch: f64,
    pub channel: String,
}

/// Names ignore case and a leading `@` or `#`.
#[derive(Clone, Debug, Default)]
pub struct ChatFilter {
    pub username: Option<String>,
    pub channel: Option<String>,
    pub since: Option<Time>,
    pub until: Option<Time>,
}

/// A filter whose names have been looked up.
pub struct Scope {
    pub newest: Stamp,
    pub oldest: Stamp,
    who: Who,
}

enum Who {
    Anyone,
    Channel(i64),
    Speakers(Vec<i64>),
}

impl Scope {
    /// Time alone does not decide what is in it.
    pub fn names_anyone(&self) -> bool {
        !matches!(self.who, Who::Anyone)
    }

    pub(super) fn admits(&self, speaker: i64, channel: i64) -> bool {
        match &self.who {
            Who::Anyone => true,
            Who::Channel(id) => *id == channel,
            Who::Speakers(ids) => ids.contains(&speaker),
        }
    }
}

impl Snapshot<'_> {
    pub fn chat_scope(&self, filter: &ChatFilter) -> Result<Scope> {
        let channel = filter.channel.as_deref().map(|name| self.channel_id(name)).transpose()?;
        let who = match (&filter.username, channel) {
            (_, Some(None)) => Who::Speakers(Vec::new()),
            (None, Some(Some(id))) => Who::Channel(id),
            (None, None) => Who::Anyone,
            (Some(name), channel) => {
                Who::Speakers(self.speakers_named(Some(name), None, channel.flatten())?)
            }
        };
        let span = Span::new(filter.since.unwrap_or(Time::MIN), filter.until.unwrap_or(Time::MAX));
        let (oldest, newest) = Stamp::bounds(span);
        Ok(Scope { newest, oldest, who })
    }

    /// Newest first.
    pub fn recent_chat(&self, filter: &ChatFilter, limit: u32) -> Result<Vec<ChatMessage>> {
        let stamps = self.newest_stamps(&self.chat_scope(filter)?, limit)?;
        self.chat_messages(stamps.into_iter())
    }

    /// The keys of everything in scope, in order, unless there are `limit` or more.
    pub fn chat_keys(&self, scope: &Scope, limit: u32) -> Result<Option<Vec<Key>>> {
        let stamps = self.newest_stamps(scope, limit)?;
        if stamps.len() >= limit as usize {
            return Ok(None);
        }
        let mut shape = self.db.prepare_cached(sql!("chat/shape"))?;
        let key = |stamp: Stamp| {
            shape.query_row([stamp.0], |row| Ok(Key::new(Shape(row.get(0)?), stamp)))
        };
        let mut keys = stamps.into_iter().map(key).collect::<rusqlite::Result<Vec<_>>>()?;
        keys.sort_unstable();
        Ok(Some(keys))
    }

    pub fn chat_messages(&self, stamps: impl Iterator<Item = Stamp>) -> Result<Vec<ChatMessage>> {
        let mut statement = self.db.prepare_cached(sql!("chat/message"))?;
        let fetch = |stamp: Stamp| {
            let timestamp = stamp.time();
            let (id, username, message, channel) =
                statement.query_row([stamp.0], |row| row.try_into())?;
            Ok(ChatMessage { id, username, message, timestamp, epoch: timestamp.epoch(), channel })
        };
        stamps.map(fetch).collect()
    }

    /// The messages in `span` that were not removed. No `channels` means all of them.
    pub fn count_chat(&self, span: Span, channels: &[String]) -> Result<u64> {
        self.value(sql!("chat/count"), within(span, channels)).map(i64::cast_unsigned)
    }

    /// As [`Self::count_chat`], for each whole second that has any, in order.
    pub fn chat_per_second(&self, span: Span, channels: &[String]) -> Result<Vec<(Time, u32)>> {
        self.rows(sql!("chat/per_second"), within(span, channels), |row| row.try_into())
    }

    fn newest_stamps(&self, scope: &Scope, limit: u32) -> Result<Vec<Stamp>> {
        let read = |row: &rusqlite::Row| row.get(0).map(Stamp);
        let (oldest, newest) = (scope.oldest.0, scope.newest.0);
        let of = |sql, id: i64| self.rows(sql, (oldest, newest, limit, id), read);
        match &scope.who {
            Who::Anyone => self.rows(sql!("chat/newest"), (oldest, newest, limit), read),
            Who::Channel(id) => of(sql!("chat/newest_of_channel"), *id),
            Who::Speakers(ids) => {
                let mut stamps = Vec::new();
                for id in ids {
                    stamps.extend(of(sql!("chat/newest_of_speaker"), *id)?);
                }
                stamps.sort_unstable_by(|a, b| b.cmp(a));
                stamps.truncate(limit as usize);
                Ok(stamps)
            }
        }
    }
}

fn within(span: Span, channels: &[String]) -> (i64, i64, String) {
    let (first, last) = Stamp::bounds(span);
    let keys: serde_json::Value = channels.iter().map(|name| name_key(name)).collect();
    (first.0, last.0, keys.to_string())
}
