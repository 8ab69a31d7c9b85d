//! Telemetry files, told apart by their content.

mod binary;
mod frame;
mod json_lines;
mod json_record;
mod loose;
pub mod publisher;
mod results;
mod results_csv;
mod session_info;
mod session_text;
pub mod sim;

use std::io;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

pub use frame::{CarSample, Frame};
pub use results::{Classification, Placing};
pub use session_info::{Score, SessionInfo};

use super::Input;
use crate::time::Time;

/// Raise it when a fix changes what a file yields.
pub const PARSER_VERSION: u32 = 1;

const HEAD_BYTES: u64 = 64 << 10;
/// A results download or a session text is read whole. Real ones are under 2 MiB.
const MAX_DOCUMENT_BYTES: u64 = 32 << 20;
const UNKNOWN_FORMAT: &str = "this is not telemetry that racelog knows; it reads JSON Lines of \
    irsdk.* or iracing.* records, .ibt files, memory dumps, session text, and iRacing's results \
    as JSON or CSV";

#[derive(Debug)]
pub enum Record {
    Frame(Box<Frame>),
    SessionInfo(Box<SessionInfo>),
    /// The session text of a binary file, which is no news apart from the file's frames.
    Preamble(Box<SessionInfo>),
    /// With its place among the file's records of that subject and time.
    Published(publisher::Published, u32),
    Results(Box<Classification>),
}

/// When a record was made, and what it is known by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub at: Time,
    /// If false, `at` is only the file's date.
    pub dated: bool,
    /// The same for this record in a copy of the file.
    pub hash: u64,
}

pub type Sink<'a> = &'a mut dyn FnMut(Mark, Record);

/// What the readers need, besides the cursor, in order to resume.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Resume {
    lines: json_lines::Resume,
    binary: Option<binary::Clock>,
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Binary,
    JsonLines,
    JsonDocument,
    SessionText,
    ResultsJson,
    ResultsCsv,
}

impl Format {
    const NAMES: [(Self, &str); 6] = [
        (Self::Binary, "irsdk binary"),
        (Self::JsonLines, "telemetry lines"),
        (Self::JsonDocument, "telemetry record"),
        (Self::SessionText, "session text"),
        (Self::ResultsJson, "results JSON"),
        (Self::ResultsCsv, "results CSV"),
    ];

    fn of(input: &mut Input) -> io::Result<Option<Self>> {
        if let Some(name) = &input.cursor.format {
            return Ok(Self::NAMES.iter().find(|known| known.1 == name).map(|known| known.0));
        }
        if binary::has_version(&input.peek(0, 4)?) {
            return Ok(Some(Self::Binary));
        }
        let head = input.head(HEAD_BYTES)?;
        let first = head.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or_default();
        // In a large download, the results themselves may come after the head.
        let is_results = head.contains("\"session_results\"")
            || (head.contains("\"subsession_id\"")
                && !head.contains("\n{")
                && !head.contains("\"subject\""));
        Ok(if first.starts_with('{') && is_results {
            Some(Self::ResultsJson)
        } else if first == "{" {
            Some(Self::JsonDocument)
        } else if head.split(['\n', '\r']).any(|line| line.trim_end() == "WeekendInfo:") {
            Some(Self::SessionText)
        } else if first.starts_with('{')
            || head.split(['\n', '\r']).any(|line| line.starts_with('{'))
        {
            Some(Self::JsonLines)
        } else {
            results_csv::delimiter(&head).map(|_| Self::ResultsCsv)
        })
    }
}

/// Takes one turn at a file.
pub fn read(input: &mut Input, resume: &mut Resume, out: Sink) -> io::Result<()> {
    let Some(format) = Format::of(input)? else {
        // Its first few bytes may be all that has been written.
        if input.file.settled && !input.head(HEAD_BYTES)?.trim().is_empty() {
            input.refuse(UNKNOWN_FORMAT);
        }
        return Ok(());
    };
    match format {
        Format::Binary => binary::read(input, &mut resume.binary, out)?,
        Format::JsonLines => json_lines::read(input, &mut resume.lines, out)?,
        _ => read_document(input, format, out)?,
    }
    // Until more than a BOM has been taken, later bytes may show it to be another format.
    if input.cursor.offset > 3 {
        let name = Format::NAMES.iter().find(|known| known.0 == format);
        input.cursor.format = name.map(|known| known.1.into());
    }
    Ok(())
}

fn read_document(input: &mut Input, format: Format, out: Sink) -> io::Result<()> {
    if input.len > MAX_DOCUMENT_BYTES {
        input.refuse(format!("the document is over the limit of {} MiB", MAX_DOCUMENT_BYTES >> 20));
        return Ok(());
    }
    // Only JSON shows whether it is complete.
    let unfinished = !input.file.settled;
    if unfinished && matches!(format, Format::SessionText | Format::ResultsCsv) {
        return Ok(());
    }
    let before = input.cursor.clone();
    let Some(text) = input.whole_text()? else { return Ok(()) };
    let undated = Mark { at: input.file.modified, dated: false, hash: xxh3_64(text.as_bytes()) };
    let results = |sessions: Vec<Classification>| {
        let timed = |session: Classification| (session.started, Record::Results(session.into()));
        sessions.into_iter().map(timed).collect::<Vec<_>>()
    };
    let records = match format {
        Format::ResultsJson => results::parse(&text).map(results),
        Format::ResultsCsv => {
            results_csv::parse(&text, input).map(|session| results(vec![session]))
        }
        Format::SessionText => {
            SessionInfo::from_text(&text).map(|info| vec![(None, Record::SessionInfo(info.into()))])
        }
        _ => json_record::parse(&text, &input.file.zone).map(|record| vec![record]),
    };
    match records {
        Ok(records) => {
            for (at, record) in records {
                out(at.map_or(undated, |at| Mark { at, dated: true, ..undated }), record);
            }
        }
        Err(message) => {
            input.cursor = before;
            if !unfinished {
                input.refuse(message);
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::Index;

    use super::*;
    use crate::race::{Engine, Feed, Source};

    const TEXT: &str = "WeekendInfo:\n TrackLength: 1 km\nSessionInfo:\n Sessions:\n - SessionNum: 0\n   \
        ResultsPositions:\n   - CarIdx: 0\n     Position: 1\nDriverInfo:\n DriverCarIdx: 0\n Drivers:\n - CarIdx: 0\n - CarIdx: 1\n";

    fn binary() -> Vec<u8> {
        let mut bytes = vec![0; 2 * 144];
        let text_at = bytes.len();
        let rows_at = text_at + TEXT.len();
        for (at, value) in [
            (0, 2),
            (16, TEXT.len()),
            (20, text_at),
            (24, 1),
            (28, 144),
            (32, 1),
            (36, 8),
            (52, rows_at),
            (144, 5),
            (152, 1),
        ] {
            bytes[at..at + 4].copy_from_slice(&(value as i32).to_le_bytes());
        }
        bytes[160..171].copy_from_slice(b"SessionTime");
        [&bytes, TEXT.as_bytes(), &1f64.to_le_bytes(), &2f64.to_le_bytes()].concat()
    }

    fn samples() -> Vec<Vec<u8>> {
        let frame = |t| {
            format!(
                r#"{{"SessionTime":{t},"SessionState":4,"CarIdxLap":[{t},1],"CarIdxLapDistPct":[0.9{t},0.9],"CarIdxTrackSurface":[{t},3],"CarIdxPosition":[2,1]}}"#
            )
        };
        let frames = (0..6).map(frame).collect::<Vec<_>>().join("\n");
        let texts = [
            format!("{}\n{frames}\n", serde_json::json!({"yaml": TEXT})),
            r#"{"drivers":[{"CarIdx":1}]}
               {"timestamp":9,"cars":[{"car_idx":1,"pos":1,"lap":2,"last_lap_s":9},{"car_idx":2,"pos":2}]}
               {"event":"enter","car_idx":1,"lap":2}
               {"cars":[{"car_idx":1,"pos":2},{"car_idx":2,"pos":1}]}"#.into(),
            r#"{"subsession_id":1,"session_results":[{"results":[{"finish_position":0,"interval":1}]}]}"#.into(),
            "Start Time,Track\n2026-01-01,T\n\nFin Pos,Name,Car #,Interval\n1,A,7,-1:02.5\n".into(),
            TEXT.into(),
        ];
        texts.into_iter().map(String::into_bytes).chain([binary()]).collect()
    }

    /// Reads a file and runs the state machines on it. Returns the number of records.
    fn run(bytes: &[u8]) -> usize {
        let (mut engine, mut feed) =
            (Engine::new(0, Source::Frames, Time::MIN.into()), Feed::default());
        let (mut records, mut last_s, out) = (0, -1.0, &mut Vec::new());
        let mut take = |mark: Mark, record| {
            records += 1;
            match record {
                Record::SessionInfo(info) | Record::Preamble(info) => {
                    _ = engine.brief(&info, mark, out)
                }
                Record::Frame(frame) if frame.session_s() > last_s => {
                    last_s = frame.session_s();
                    engine.advance(&frame, mark.at, out);
                }
                Record::Published(record, ordinal) => feed.apply(mark.at, ordinal, record, out),
                _ => {}
            }
        };
        read(&mut Input::of("a", bytes), &mut Resume::default(), &mut take).unwrap();
        engine.field();
        records
    }

    #[test]
    fn the_samples_are_read_whole() {
        assert_eq!(
            samples().iter().map(|sample| run(sample)).collect::<Vec<_>>(),
            [7, 4, 1, 1, 1, 3]
        );
    }

    proptest! {
        #![proptest_config(crate::seeded(3000))]

        #[test]
        fn nothing_panics_on_mutated_input(
            mut bytes in prop::sample::select(samples()),
            edits in prop::collection::vec((any::<Index>(), 0..3usize, prop::sample::select(vec![
                &b""[..], b"-", b"9", b"1e308", b"32766", b"NaN", b"\n", b" ", b"- ", b"\"", b":", b"[", b"\xff", b"\0", b"\x7f",
            ])), 1..5),
        ) {
            for (place, cut, insert) in edits {
                let at = place.index(bytes.len());
                bytes.splice(at..(at + cut).min(bytes.len()), insert.iter().copied());
            }
            run(&bytes);
        }
    }
}
