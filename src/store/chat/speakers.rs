//! Channels, the people who speak in them, and their bans.

use std::sync::Arc;

use foldhash::HashMap;
use rusqlite::params;
use unicode_normalization::UnicodeNormalization;

use super::chunk::Author;
use crate::formats::chat::Ban;
use crate::store::{Result, Snapshot, Tx};
use crate::time::Time;

/// A turn of short rows can have several times as many, which would take much memory.
const MOST_REMEMBERED: usize = 50_000;

/// A username or channel as it is compared.
pub(super) fn name_key(name: &str) -> String {
    name.trim().trim_start_matches(['@', '#']).to_lowercase().nfc().collect()
}

#[derive(Clone, Copy)]
pub(super) struct Speaker {
    pub id: i64,
    pub channel: i64,
    pub banned_until: Option<Time>,
}

/// Remembers lookups for the length of one batch.
#[derive(Default)]
pub(super) struct Speakers {
    channels: HashMap<Arc<str>, i64>,
    known: HashMap<Author, Speaker>,
}

impl Speakers {
    pub fn of(&mut self, tx: &Tx, author: &Author) -> Result<Speaker> {
        if let Some(speaker) = self.known.get(author) {
            return Ok(*speaker);
        }
        let Author { channel, username, login, id: author_id } = author;
        let channel = self.channel(tx, channel)?;
        let (name, login) = (name_key(username), login.as_deref().map(name_key));
        let identity = params![channel, username, name, login, author_id];
        let id = match tx.row(sql!("chat/speaker"), identity, |row| row.get(0))? {
            Some(id) => id,
            None => tx.insert(sql!("chat/add_speaker"), identity)?,
        };
        let banned_until =
            tx.value(sql!("chat/banned_until"), params![channel, name, login, author_id])?;
        let speaker = Speaker { id, channel, banned_until };
        if self.known.len() >= MOST_REMEMBERED {
            self.known.clear();
        }
        self.known.insert(author.clone(), speaker);
        Ok(speaker)
    }

    /// Records a ban, and returns the speakers that it names.
    pub fn ban(&mut self, tx: &Tx, ban: &Ban) -> Result<Vec<i64>> {
        let channel = self.channel(tx, &ban.channel)?;
        let name = ban.name.as_deref().map(name_key);
        for (kind, author) in [("name", &name), ("id", &ban.author_id)] {
            if author.is_some() {
                tx.execute(sql!("chat/add_ban"), params![channel, kind, author, ban.at])?;
            }
        }
        if !self.known.is_empty() {
            self.known.clear();
        }
        tx.speakers_named(ban.name.as_deref(), ban.author_id.as_deref(), Some(channel))
    }

    pub fn named(&mut self, tx: &Tx, name: &str, channel: &Arc<str>) -> Result<Vec<i64>> {
        tx.speakers_named(Some(name), None, Some(self.channel(tx, channel)?))
    }

    fn channel(&mut self, tx: &Tx, name: &Arc<str>) -> Result<i64> {
        if let Some(id) = self.channels.get(name) {
            return Ok(*id);
        }
        let id = match tx.channel_id(name)? {
            Some(id) => id,
            None => tx.insert(sql!("chat/add_channel"), (&**name, name_key(name)))?,
        };
        self.channels.insert(name.clone(), id);
        Ok(id)
    }
}

impl Snapshot<'_> {
    /// By name or by the platform's id, in one channel or in all.
    pub(super) fn speakers_named(
        &self,
        name: Option<&str>,
        author_id: Option<&str>,
        channel: Option<i64>,
    ) -> Result<Vec<i64>> {
        self.rows(sql!("chat/speakers_named"), (name.map(name_key), author_id, channel), |row| {
            row.get(0)
        })
    }

    pub(super) fn channel_id(&self, name: &str) -> Result<Option<i64>> {
        self.row(sql!("chat/channel"), [name_key(name)], |row| row.get(0))
    }
}
