//! Where every reader puts its records, and what they all need to remember of a file.

use std::sync::Arc;

use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use super::dates::{self, DayOrder};
use super::twitch_downloader::Video;
use super::{Ban, ChatRecord, Message, Outcome, QuotedDeletion};
use crate::formats::Provenance;
use crate::time::Time;

const EXTENSIONS: [&str; 10] =
    ["part", "json", "jsonl", "ndjson", "live_chat", "csv", "tsv", "log", "txt", "irc"];
/// As in `chat.jsonl.1`.
const MAX_ROTATION_DIGITS: usize = 3;

/// What the file has shown so far.
#[derive(Clone, Serialize, Deserialize)]
pub struct Context {
    /// For records that name none. It is kept, so that a rename does not split a stream in two.
    pub channel: Arc<str>,
    pub day_order: DayOrder,
    pub video: Option<Video>,
    latest: Option<Time>,
}

impl Context {
    pub fn new(channel: &str) -> Self {
        let day_order = DayOrder::default();
        Self { channel: channel.into(), day_order, video: None, latest: None }
    }

    /// Whether later records may yet change how the earlier ones are read.
    pub fn is_in_doubt(&self) -> bool {
        self.day_order.is_in_doubt() || self.video.is_some_and(Video::is_in_doubt)
    }

    /// Takes what holds for the whole file from a reading that went further.
    pub fn learn_from(&mut self, later: Self) {
        *self = Self { latest: self.latest, ..later };
    }
}

/// A message as a reader found it.
#[derive(Default)]
pub struct Said<'a> {
    pub id: Option<&'a str>,
    pub display_name: Option<&'a str>,
    pub login: Option<&'a str>,
    pub author_id: Option<&'a str>,
    pub text: &'a str,
    pub at: Time,
    pub channel: Option<&'a str>,
    pub edited_at: Option<Time>,
}

/// A ban or timeout as a reader found it.
#[derive(Default)]
pub struct Banned<'a> {
    pub author_id: Option<&'a str>,
    pub name: Option<&'a str>,
    pub at: Option<Time>,
    pub channel: Option<&'a str>,
}

pub struct Sink<'a> {
    pub context: &'a mut Context,
    /// The `timezone` setting.
    pub zone: TimeZone,
    /// The record in hand may be half written.
    pub provisional: bool,
    /// Bans with no time of their own and no message before them, until a message comes.
    early_bans: Vec<Ban>,
    file_modified: Time,
    last_channel: Arc<str>,
    out: &'a mut dyn FnMut(ChatRecord),
}

impl<'a> Sink<'a> {
    pub fn new(
        context: &'a mut Context,
        file: &Provenance,
        out: &'a mut dyn FnMut(ChatRecord),
    ) -> Self {
        Self {
            zone: file.zone.clone(),
            provisional: false,
            early_bans: Vec::new(),
            file_modified: file.modified,
            last_channel: context.channel.clone(),
            context,
            out,
        }
    }

    /// Reads a time in any spelling.
    pub fn time(&mut self, text: &str) -> Outcome<Time> {
        dates::parse(text, &self.zone, &mut self.context.day_order)
    }

    /// Passes a message on, unless it has no text, as with a sticker or an attachment.
    pub fn message(&mut self, said: Said) {
        let Some(text) = filled(Some(said.text)) else { return };
        let login = filled(said.login);
        let username = filled(said.display_name).or(login).unwrap_or_default();
        let message = Message {
            id: filled(said.id).map(Into::into),
            username: username.into(),
            login: login.filter(|login| !login.eq_ignore_ascii_case(username)).map(Into::into),
            author_id: filled(said.author_id).map(Into::into),
            text: text.into(),
            at: said.at,
            channel: self.channel(said.channel),
            edited_at: said.edited_at,
            provisional: self.provisional,
        };
        if !self.provisional {
            self.context.latest = self.context.latest.max(Some(said.at));
            self.place_early_bans(Time::from_millis(said.at.millis() - 1));
        }
        (self.out)(ChatRecord::Message(message));
    }

    pub fn deletion(&mut self, id: &str) {
        if let Some(id) = filled(Some(id)) {
            (self.out)(ChatRecord::Deletion { id: id.into() });
        }
    }

    pub fn quoted_deletion(&mut self, name: &str, quote: &str, at: Time, channel: Option<&str>) {
        let (name, quote, channel) = (name.into(), quote.into(), self.channel(channel));
        (self.out)(ChatRecord::QuotedDeletion(QuotedDeletion { name, channel, at, quote }));
    }

    pub fn ban(&mut self, banned: Banned) {
        let (author_id, name) = (filled(banned.author_id), filled(banned.name));
        if author_id.or(name).is_none() {
            return;
        }
        let at = banned.at.or(self.context.latest);
        let ban = Ban {
            author_id: author_id.map(Into::into),
            name: name.map(Into::into),
            channel: self.channel(banned.channel),
            at: at.unwrap_or_default(),
        };
        match at {
            Some(_) => (self.out)(ChatRecord::Ban(ban)),
            None => self.early_bans.push(ban),
        }
    }

    /// Ends the turn. A ban with no message on either side happened by the time it was written.
    pub fn finish(&mut self) {
        self.place_early_bans(self.file_modified);
    }

    fn place_early_bans(&mut self, at: Time) {
        while let Some(ban) = self.early_bans.pop() {
            (self.out)(ChatRecord::Ban(Ban { at, ..ban }));
        }
    }

    fn channel(&mut self, named: Option<&str>) -> Arc<str> {
        let Some(name) = filled(named.map(|name| name.trim_start_matches('#'))) else {
            return self.context.channel.clone();
        };
        if *self.last_channel != *name {
            self.last_channel = name.into();
        }
        self.last_channel.clone()
    }
}

/// The text without its padding, if any is left.
pub fn filled(text: Option<&str>) -> Option<&str> {
    let is_padding = |c: char| c.is_whitespace() || c == '\0';
    text.map(|text| text.trim_matches(is_padding)).filter(|text| !text.is_empty())
}

/// A file's name without its folders and extensions: `a/Spa.live_chat.json.part` gives `Spa`.
pub fn file_stem(path: &str) -> &str {
    let mut name = path.rsplit('/').next().unwrap_or(path);
    if let Some((rest, count)) = name.rsplit_once('.')
        && count.len() <= MAX_ROTATION_DIGITS
        && count.bytes().all(|byte| byte.is_ascii_digit())
    {
        name = without_extension(rest).unwrap_or(name);
    }
    while let Some(stem) = without_extension(name) {
        name = stem;
    }
    name
}

fn without_extension(name: &str) -> Option<&str> {
    let (stem, extension) = name.rsplit_once('.')?;
    let is_known = EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension));
    (is_known && !stem.is_empty()).then_some(stem)
}
