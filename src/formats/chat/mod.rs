//! Chat files, as the tools that record chat write them.
//!
//! A file's layout (JSON Lines, a JSON document, CSV or a text log) is told from its start, and
//! cuts it into records. Each record is then known by its own keys, so the same reader serves a
//! tool's JSON Lines, its arrays and its CSV.

mod chatterino;
mod csv;
mod dates;
mod detect;
mod document;
mod fields;
mod irc;
mod json;
mod publisher;
mod record;
mod scanner;
mod sink;
#[cfg(test)]
mod tests;
mod twitch_downloader;
mod youtube_api;
mod yt_dlp;
mod zones;

use std::io;

use serde::{Deserialize, Serialize};

pub use record::{Ban, ChatRecord, Message};

use super::Input;
use sink::{Context, Sink};

pub const PARSER_VERSION: u32 = 1;

/// How far a survey looks for what the first records leave open.
const SURVEY_BYTES: u64 = 32 << 20;

/// The result of reading one record. An error is the message of its row in `problems`.
type Outcome<T = ()> = Result<T, String>;

/// How a file is cut into records, and where its reader stands.
#[derive(Clone, Serialize, Deserialize)]
enum Layout {
    JsonLines,
    Document(document::Walk),
    Csv(csv::Table),
    Irc,
    Chatterino(chatterino::Log),
}

impl Layout {
    fn name(&self) -> &'static str {
        match self {
            Self::JsonLines => "json-lines",
            Self::Document(_) => "json",
            Self::Csv(_) => "csv",
            Self::Irc => "twitch-irc",
            Self::Chatterino(_) => "chatterino",
        }
    }
}

/// All that a later turn needs in order to resume.
#[derive(Clone, Serialize, Deserialize)]
struct Reader {
    layout: Layout,
    context: Context,
}

/// Takes one turn at a chat file.
pub fn read(input: &mut Input, out: &mut dyn FnMut(ChatRecord)) -> io::Result<()> {
    input.begin_text()?;
    let saved = input.cursor.state()?;
    let Some(mut reader) = saved.map_or_else(|| Reader::begin(input), |saved| Ok(Some(saved)))?
    else {
        return Ok(());
    };
    let start = input.cursor.offset;
    reader.read(input, out)?;
    input.cursor.format = Some(reader.layout.name().into());
    // Until a record has been taken, more bytes may yet show the file to have another layout.
    if input.cursor.offset > start {
        input.cursor.set_state(&reader)?;
    }
    Ok(())
}

impl Reader {
    fn begin(input: &mut Input) -> io::Result<Option<Self>> {
        let head = detect::head(input)?;
        let Some(layout) = detect::layout(&head, input) else { return Ok(None) };
        let channel = match layout {
            Layout::Chatterino(_) => chatterino::channel(&input.file.name),
            _ => sink::file_stem(&input.file.name),
        };
        let mut reader = Self { context: Context::new(channel), layout };
        if dates::may_be_ambiguous(&head) {
            // A 13/04 further on shows what the first 03/04 meant.
            reader.context.day_order = reader.survey(input)?.day_order;
        }
        if matches!(reader.layout, Layout::Document(_)) && document::names_channel_late(&head) {
            reader.context.channel = reader.survey(input)?.channel;
        }
        Ok(Some(reader))
    }

    /// Reads ahead without taking anything, to learn what the file says only later.
    fn survey(&self, input: &mut Input) -> io::Result<Context> {
        let mut scout = self.clone();
        let mut ahead = input.lookahead(SURVEY_BYTES);
        loop {
            scout.read(&mut ahead, &mut drop)?;
            // Its problems are those that the survey is to settle, and must not cut it short.
            let was_cut_short = ahead.has_more();
            ahead.problems.clear();
            if !was_cut_short || ahead.is_spent() {
                return Ok(scout.context);
            }
        }
    }

    fn read(&mut self, input: &mut Input, out: &mut dyn FnMut(ChatRecord)) -> io::Result<()> {
        let sink = &mut Sink::new(&mut self.context, &input.file, out);
        match &mut self.layout {
            Layout::JsonLines => input.for_each_line(|line| json::read(line, sink)),
            Layout::Document(walk) => document::read(input, walk, sink),
            Layout::Csv(table) => csv::read(input, table, sink),
            Layout::Irc => input.for_each_line(|line| irc::read(line, sink)),
            Layout::Chatterino(log) => input.for_each_line(|line| log.read(line, sink)),
        }?;
        sink.finish();
        Ok(())
    }
}
