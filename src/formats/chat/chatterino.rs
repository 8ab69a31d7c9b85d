//! Chatterino's logs: a file a day, with local times of day and no ids.

use std::sync::LazyLock;

use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::sink::{Banned, Said, Sink, file_stem};
use super::{Outcome, dates, zones};
use crate::time::Time;

const HEADER: &str = "# Start logging at ";
const DATE_SUFFIX_LEN: usize = "-2026-03-14".len();
/// A clock that goes back further than this has passed midnight.
const MAX_STEP_BACK_S: f64 = 12.0 * 3600.0;
/// Lines are slightly out of order at times. A repeated hour sets the clock back by far more.
const MAX_DISORDER_S: f64 = 300.0;
/// Notices that look like a message from someone of this name.
const NOTICE_LABELS: [&str; 6] = ["Announcement", "AutoMod", "Error", "Note", "Usage", "Warning"];

static BAN: LazyLock<Regex> = LazyLock::new(|| {
    let ban = r"(?x-u) ^ (?: (\w+) \ has\ been\ (?: timed\ out | permanently\ banned | banned )
                           | \w+ \ (?: timed\ out | banned ) \ (\w+) ) \b";
    Regex::new(ban).expect("a valid pattern")
});

#[derive(Clone, Serialize, Deserialize)]
pub struct Log {
    date: Option<Date>,
    zone_name: String,
    previous: Option<Time>,
    #[serde(skip)]
    zone: Option<TimeZone>,
}

pub fn is_line(line: &str) -> bool {
    line.starts_with(HEADER) || entry(line).is_some()
}

/// Chatterino names a file `CHANNEL-DATE.log`.
pub fn channel(path: &str) -> &str {
    channel_and_date(path).map_or(file_stem(path), |(channel, _)| channel)
}

fn channel_and_date(path: &str) -> Option<(&str, Date)> {
    let stem = file_stem(path);
    let (channel, date) = stem.split_at_checked(stem.len().checked_sub(DATE_SUFFIX_LEN)?)?;
    Some((channel, date.strip_prefix('-')?.parse().ok()?))
}

/// Splits `[20:00:01] rest`. The log of mentions puts `#channel` in front.
fn entry(line: &str) -> Option<(Option<&str>, jiff::civil::Time, &str)> {
    let (channel, line) = match line.split_once(' ') {
        Some((channel, line)) if channel.starts_with('#') => (Some(channel), line),
        _ => (None, line),
    };
    let (clock, rest) = line.strip_prefix('[')?.split_once(']')?;
    Some((channel, dates::time_of_day(clock)?, rest.trim_start()))
}

impl Log {
    pub fn new(path: &str) -> Self {
        let date = channel_and_date(path).map(|(_, date)| date);
        Self { date, zone_name: String::new(), previous: None, zone: None }
    }

    pub fn read(&mut self, line: &str, sink: &mut Sink) -> Outcome {
        if let Some(header) = line.strip_prefix(HEADER) {
            return self.read_header(header, &sink.zone);
        }
        let Some((channel, clock, rest)) = entry(line) else {
            return match line.starts_with("# ") {
                true => Ok(()),
                false => Err("not a Chatterino line such as `[20:00:01] login: text`".into()),
            };
        };
        let at = self.time(clock, &sink.zone)?;
        if let Some(said) = message(rest) {
            sink.message(Said { at, channel, ..said });
        } else if let Some((name, quote)) = deletion(rest) {
            sink.quoted_deletion(name, quote, at, channel);
        } else if let Some(ban) = BAN.captures(rest) {
            let name = ban.get(1).or(ban.get(2)).map(|name| name.as_str());
            sink.ban(Banned { author_id: None, name, at: Some(at), channel });
        }
        Ok(())
    }

    fn read_header(&mut self, header: &str, local: &TimeZone) -> Outcome {
        let mut words = header.splitn(3, ' ');
        let date = words.next().and_then(|date| date.parse().ok());
        let clock = words.next().and_then(dates::time_of_day);
        let zone_name = words.next().unwrap_or_default().into();
        *self = Self { date, zone_name, previous: None, zone: None };
        match date.and(clock) {
            Some(clock) => self.time(clock, local).map(drop),
            None => Err(format!("the header should read `{HEADER}2026-03-14 20:00:00 UTC`")),
        }
    }

    fn time(&mut self, clock: jiff::civil::Time, local: &TimeZone) -> Outcome<Time> {
        let date = self.date.ok_or_else(|| {
            format!(
                "the line has no date; begin the file with `{HEADER}2026-03-14 20:00:00 UTC`, or \
                 name it CHANNEL-2026-03-14.log"
            )
        })?;
        let mut at = self.place(date.to_datetime(clock), local)?;
        if self.previous.is_some_and(|previous| previous.seconds_since(at) > MAX_STEP_BACK_S) {
            let tomorrow = date.tomorrow().map_err(|error| error.to_string())?;
            self.date = Some(tomorrow);
            at = self.place(tomorrow.to_datetime(clock), local)?;
        }
        self.previous = Some(at);
        Ok(at)
    }

    /// When summer time ends an hour comes twice, and the line before shows which one this is.
    fn place(&mut self, moment: DateTime, local: &TimeZone) -> Outcome<Time> {
        let zone = self.zone.get_or_insert_with(|| {
            zones::named(&self.zone_name, local, moment).unwrap_or_else(|| local.clone())
        });
        let choices = zone.to_ambiguous_timestamp(moment);
        let is_past = |&first: &jiff::Timestamp| {
            self.previous.is_some_and(|at| at.seconds_since(first.into()) > MAX_DISORDER_S)
        };
        let chosen = match choices.compatible() {
            Ok(first) if is_past(&first) => choices.later(),
            first => first,
        };
        chosen.map(Time::from).map_err(|error| error.to_string())
    }
}

/// `login: text`, perhaps after a name in another script. Anything else is a notice.
fn message(entry: &str) -> Option<Said<'_>> {
    let (author, text) = entry.split_once(": ")?;
    let (display_name, login) = match author.split_once(' ') {
        Some((name, login)) if !name.is_ascii() => (Some(name), login),
        _ => (None, author),
    };
    let is_login = !login.is_empty()
        && login.chars().all(|c| c.is_alphanumeric() || c == '_')
        && !NOTICE_LABELS.contains(&login);
    is_login.then(|| Said { display_name, login: Some(login), text, ..Said::default() })
}

/// The author and the text of a message that a notice says was deleted.
fn deletion(notice: &str) -> Option<(&str, &str)> {
    let (said, quote) = notice.split_once(": ")?;
    match said.split(' ').collect::<Vec<_>>()[..] {
        ["A", "message", "from", name, "was", "deleted"]
        | [_, "deleted", "message", "from", name, "saying"] => Some((name, quote.trim())),
        _ => None,
    }
}
