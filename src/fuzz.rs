//! What `fuzz/run` drives: each function panics if these bytes break a parser's promise. It is no
//! part of the public interface.

use crate::formats::{Input, chat, rules, telemetry};
use crate::race::{Engine, Source, Stamp};
use crate::search::Query;

/// Reads a file that is first seen half written, as ingest would.
fn in_two_parts(bytes: &[u8], mut read: impl FnMut(&mut Input) -> std::io::Result<()>) {
    let mut half = Input::of("a-2026-03-14.log", &bytes[..bytes.len() / 2]);
    half.file.settled = false;
    read(&mut half).expect("bad content is a problem, not an error");
    let mut whole = Input::of("a-2026-03-14.log", bytes);
    whole.cursor = half.cursor.clone();
    read(&mut whole).expect("bad content is a problem, not an error");
    assert!((half.cursor.offset..=whole.len).contains(&whole.cursor.offset));
}

pub fn chat(bytes: &[u8]) {
    in_two_parts(bytes, |input| chat::read(input, &mut drop));
}

/// The readers, and the race engine on whatever they let through.
pub fn telemetry(bytes: &[u8]) {
    let (mut resume, mut outputs) = (telemetry::Resume::default(), Vec::new());
    let (mut engine, mut last_s) = (Engine::new(0, Source::Frames, Stamp::default()), 0.0);
    let mut take = |mark: telemetry::Mark, record| match record {
        telemetry::Record::SessionInfo(info) | telemetry::Record::Preamble(info) => {
            engine.brief(&info, mark, &mut outputs);
        }
        telemetry::Record::Frame(frame) if frame.session_s() > last_s => {
            last_s = frame.session_s();
            engine.advance(&frame, mark.at, &mut outputs);
            engine.field();
        }
        _ => {}
    };
    in_two_parts(bytes, |input| telemetry::read(input, &mut resume, &mut take));
}

/// Markdown, HTML, plain text and vocabularies. PDFs are left to the process that isolates them.
pub fn rules(bytes: &[u8]) {
    let opened = rules::open(&mut Input::of("a", bytes)).expect("bad content is a problem");
    if let Some(rules::Document::Rulebook(text)) = opened
        && memchr::memmem::find(&text, b"%PDF-").is_none()
    {
        rules::split(&text);
    }
}

/// A term is quoted for FTS5, so it must have words and nothing that would end the quotes.
pub fn query(bytes: &[u8]) {
    let query = Query::parse(&String::from_utf8_lossy(bytes)).expect("any words are a query");
    for term in query.terms {
        assert!(!term.stems.is_empty() && !term.text.contains(['"', '\0']), "{:?}", term.text);
    }
}
