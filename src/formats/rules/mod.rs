//! Rulebooks to citable clauses.
//!
//! Each format becomes a list of [`paragraph::Paragraph`]s: Markdown through HTML, and plain text
//! and PDF through [`layout`]. One [`outline`] then finds the clauses in it.

mod contents;
mod furniture;
mod html;
mod label;
mod layout;
mod markdown;
mod outline;
mod paragraph;
mod pdf;
mod text;
pub mod vocabulary;

use std::io;

use serde::{Deserialize, Serialize};

use super::Input;

pub const PARSER_VERSION: u32 = 1;
const MAX_BYTES: u64 = 100_000_000;
/// A PDF's header may follow some junk.
const HEAD_BYTES: u64 = 1024;

/// The smallest part of a rulebook that a steward would cite.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Clause {
    /// The book's own number, else the heading. Unique in its book.
    pub number: String,
    /// Its own, else that of the nearest heading.
    pub title: String,
    /// The headings above it, outermost first.
    pub headings: Vec<String>,
    /// A paragraph, list item or table row a line.
    pub text: String,
    /// Where it begins, from 1.
    pub page: Option<u32>,
}

/// What could be read of a rulebook, and what could not.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Book {
    pub clauses: Vec<Clause>,
    pub problems: Vec<String>,
}

impl Book {
    pub fn refused(problem: impl Into<String>) -> Self {
        Self { clauses: Vec::new(), problems: vec![problem.into()] }
    }
}

/// A file of the rules folder.
pub enum Document {
    /// A PDF, or text in UTF-8, for [`split`].
    Rulebook(Vec<u8>),
    /// Text that [`vocabulary::parse`] accepts.
    Vocabulary(String),
}

/// Takes in a whole file, or reports why it cannot be used.
pub fn open(input: &mut Input) -> io::Result<Option<Document>> {
    let head = input.peek(0, HEAD_BYTES)?;
    if input.len > MAX_BYTES {
        input.refuse("a rulebook may be 100 MB at most; split it, or export it without pictures");
        return Ok(None);
    }
    if is_pdf(&head) {
        return Ok(Some(Document::Rulebook(input.peek(0, input.len)?)));
    }
    if let Some(problem) = not_text(&head, &input.head(HEAD_BYTES)?) {
        input.refuse(problem);
        return Ok(None);
    }
    if super::chat::is_chat(input)? {
        input.refuse("this is chat, not a rulebook; move it to the chat folder");
        return Ok(None);
    }
    let Some(text) = input.whole_text()? else { return Ok(None) };
    if !vocabulary::is_meant(&text) {
        return Ok(Some(Document::Rulebook(text.into_bytes())));
    }
    if let Err(problem) = vocabulary::parse(&text) {
        input.problems.push(problem);
        return Ok(None);
    }
    Ok(Some(Document::Vocabulary(text)))
}

/// Splits a [`Document::Rulebook`]. The PDF and HTML libraries may panic, or take any amount of
/// time and memory, on a hostile file, so the daemon calls this only in a child process.
pub fn split(bytes: &[u8]) -> Book {
    let (paragraphs, mut problems) = if is_pdf(bytes) {
        match pdf::read(bytes) {
            Ok(read) => read,
            Err(problem) => return Book::refused(problem),
        }
    } else {
        (read_text(&String::from_utf8_lossy(bytes)), Vec::new())
    };
    let clauses = outline::clauses(contents::without(paragraphs));
    if clauses.is_empty() && problems.is_empty() && !bytes.trim_ascii().is_empty() {
        problems.push(
            "no rules were found in it; if it is a web page that a script fills in, print it to \
             PDF from a browser"
                .into(),
        );
    }
    Book { clauses, problems }
}

fn read_text(text: &str) -> Vec<paragraph::Paragraph> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n").replace('\u{a0}', " ");
    if markdown::is_markdown(&text) && !html::is_page(&text) {
        markdown::read(&text)
    } else if html::is_html(&text) {
        html::read(&text)
    } else {
        text::read(&text)
    }
}

fn is_pdf(bytes: &[u8]) -> bool {
    let head = bytes.get(..HEAD_BYTES as usize).unwrap_or(bytes);
    head.split(|byte| b"\r\n".contains(byte))
        .any(|line| line.strip_prefix(b"\xef\xbb\xbf").unwrap_or(line).starts_with(b"%PDF-"))
}

fn not_text(head: &[u8], head_as_text: &str) -> Option<&'static str> {
    const OFFICE_MAGIC: [&[u8]; 3] = [b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf"];
    if OFFICE_MAGIC.iter().any(|magic| head.starts_with(magic)) {
        Some(
            "this is a Word file, another office document or a zip archive; export the rulebook \
             as PDF, HTML, Markdown or plain text",
        )
    } else if head_as_text.contains('\0') {
        Some("this is not a rulebook in PDF, HTML, Markdown or plain text; export it as one")
    } else {
        None
    }
}

#[cfg(test)]
mod tests;
