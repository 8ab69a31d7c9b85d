//! Tells a chat file's layout from its first lines.

use std::io;

use serde::de::IgnoredAny;

use super::json::{self, Object};
use super::{Layout, chatterino, csv, document, irc};
use crate::formats::{Input, MAX_LINE_BYTES};

const HEAD_BYTES: u64 = 64 << 10;
/// How many lines may be damaged or foreign before the first that shows the layout.
const LINES_TRIED: usize = 50;
/// TwitchDownloader's and DiscordChatExporter's, which may come megabytes before the list.
const DOCUMENT_KEYS: [&str; 4] = ["\"embeddedData\"", "\"emotes\"", "\"streamer\"", "\"guild\""];
const KNOWN_FORMATS: &str = "not a chat format that racelog knows. It reads yt-dlp, \
    chat-downloader, TwitchDownloader JSON, Chatterino, Twitch IRC, DiscordChatExporter JSON, \
    YouTube Data API pages, and JSON or CSV with a timestamp, a username and a message";

/// The start of the file, with all of its first line if that is within the limit. Every line
/// break is a line feed.
pub fn head(input: &mut Input) -> io::Result<String> {
    let mut head = input.head(HEAD_BYTES)?;
    if !head.trim_start().contains(['\n', '\r']) {
        head = input.head(MAX_LINE_BYTES as u64)?;
    }
    Ok(head.replace("\r\n", "\n").replace('\r', "\n"))
}

/// `None` if it is too early to tell, or if the file has been refused.
pub fn layout(head: &str, input: &mut Input) -> Option<Layout> {
    let text = head.trim_start();
    let is_one_line = !text.contains('\n');
    let is_cut = input.len > MAX_LINE_BYTES as u64;
    if is_document(text, is_one_line && is_cut) {
        return Some(Layout::Document(document::Walk::default()));
    }
    if let Some(layout) = by_line(text.lines().take(1), input) {
        return Some(layout);
    }
    let no_header = match csv::Table::find(head) {
        Ok(table) => return Some(Layout::Csv(table)),
        Err(near_miss) => near_miss,
    };
    let layout = by_line(text.lines().take(LINES_TRIED), input);
    let may_be_half_a_line = is_one_line && text.starts_with(['[', '@', ':', '#']);
    let is_too_early =
        text.is_empty() || may_be_half_a_line || (is_one_line && !input.file.settled);
    if layout.is_none() && !is_too_early {
        input.refuse(no_header.unwrap_or_else(|| why_unknown(text).into()));
    }
    layout
}

fn by_line<'t>(mut lines: impl Iterator<Item = &'t str>, input: &Input) -> Option<Layout> {
    lines.find_map(|line| match line.trim() {
        line if line.starts_with('{') => Some(Layout::JsonLines),
        line if irc::is_line(line) => Some(Layout::Irc),
        line if chatterino::is_line(line) => {
            Some(Layout::Chatterino(chatterino::Log::new(&input.file.name)))
        }
        _ => None,
    })
}

/// Whether this is JSON that cannot be read a line at a time.
fn is_document(text: &str, first_line_is_overlong: bool) -> bool {
    if let Some(list) = text.strip_prefix('[') {
        return matches!(list.trim_start().chars().next(), None | Some('{' | ']'));
    }
    if !text.starts_with('{') {
        return false;
    }
    let Some((first_line, _)) = text.split_once('\n') else {
        return match json::parse::<Object>(text) {
            Ok(object) => holds_more_than_a_page(&object),
            Err(_) if first_line_is_overlong => {
                document::has_list(text) || DOCUMENT_KEYS.iter().any(|key| text.contains(key))
            }
            Err(_) => document::has_list(text) && !text.contains("\"items\""),
        };
    };
    if let Ok(object) = json::parse::<Object>(first_line) {
        return holds_more_than_a_page(&object);
    }
    // The first value goes on in the next line, unless the first line is simply broken.
    let first_value = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>().next();
    let is_sound = first_value.is_some_and(|value| value.err().is_none_or(|error| error.is_eof()));
    let first_line = first_line.trim_end();
    is_sound || first_line == "{" || (document::has_list(first_line) && first_line.ends_with('['))
}

/// An API page is a wrapper too, but pages come one to a line, and a broken line is easier to pass.
fn holds_more_than_a_page(object: &Object) -> bool {
    document::list_in(object).is_some_and(|(key, _)| key != "items")
}

fn why_unknown(text: &str) -> &'static str {
    if text.starts_with("PK\u{3}\u{4}") {
        "a spreadsheet or a zip archive; save the sheet as CSV, or unpack the archive"
    } else if text.starts_with('\u{1f}') || text.contains("7zXZ") {
        "a compressed file; unpack it"
    } else if text.starts_with('<') {
        "HTML or XML, which racelog does not read as chat; export the chat as JSON or CSV"
    } else if text.contains('\0') {
        "binary, or UTF-16 without a byte-order mark; save it as UTF-8, or name its encoding in \
         the `encoding` setting"
    } else {
        KNOWN_FORMATS
    }
}
