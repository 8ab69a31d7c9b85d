//! The lines of a text file that may still be growing.

use std::borrow::Cow;
use std::io::{self, Read};
use std::ops::Range;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

use super::input::{Input, malformed_text};

pub const MAX_LINE_BYTES: usize = 8 << 20;
const CHUNK_BYTES: u64 = 256 << 10;

pub struct Line<'a> {
    /// Without its line break, which may be LF, CRLF or a lone CR.
    pub text: &'a str,
    /// From 1.
    pub number: u64,
    /// False for a last line with no line break, which may be half written.
    pub terminated: bool,
}

/// Reads ahead of the cursor, which only [`Self::consume`] moves: a record of several lines
/// is thus taken whole or not at all. Lines that are too long or malformed are reported and
/// passed over.
pub struct Lines<'i, 'a> {
    pub input: &'i mut Input<'a>,
    encoding: &'static Encoding,
    buffer: Vec<u8>,
    /// The file offset of `buffer[0]`.
    base: u64,
    /// Where in `buffer` the next line starts.
    start: usize,
    breaks: u64,
    /// Bad lines since the last `consume`. They are reported only once the cursor passes them.
    skipped: Vec<(u64, String)>,
    /// A line has been handed out since the last `consume`.
    pending: bool,
    text: String,
}

/// Where a line lies in the buffer. Of an overlong line, only the end is there.
struct Found {
    bytes: Range<usize>,
    terminated: bool,
    overlong: bool,
}

impl<'i, 'a> Lines<'i, 'a> {
    pub(super) fn new(input: &'i mut Input<'a>) -> io::Result<Self> {
        Ok(Self {
            encoding: input.begin_text()?,
            buffer: Vec::new(),
            base: input.cursor.offset,
            start: 0,
            breaks: input.cursor.line,
            skipped: Vec::new(),
            pending: false,
            text: String::new(),
            input,
        })
    }

    /// The next line, or `None` at the end of the file or of the turn.
    pub fn next(&mut self) -> io::Result<Option<Line<'_>>> {
        while self.pending || !self.input.is_spent() {
            let number = self.breaks + 1;
            let Some(found) = self.find()? else { break };
            self.breaks += u64::from(found.terminated);
            let fault = if found.overlong {
                format!("the line is over the limit of {} MiB", MAX_LINE_BYTES >> 20)
            } else if self.decode(found.bytes) {
                self.pending = true;
                let (text, terminated) = (self.text.as_str(), found.terminated);
                return Ok(Some(Line { text, number, terminated }));
            } else {
                malformed_text(self.encoding)
            };
            if !found.terminated {
                // It may end in half a character, but it will never get shorter.
                if found.overlong {
                    self.input.refuse(format!("line {number}: {fault}"));
                }
                break;
            }
            self.skipped.push((number, fault));
            if !self.pending {
                self.consume();
            }
        }
        Ok(None)
    }

    /// Moves the cursor past every line handed out so far.
    pub fn consume(&mut self) {
        self.input.cursor.offset = self.base + self.start as u64;
        self.input.cursor.line = self.breaks;
        self.pending = false;
        for (line, fault) in self.skipped.drain(..) {
            self.input.problem(line, fault);
        }
    }

    /// Goes back to the cursor, so that the lines handed out since are read again.
    pub fn rewind(&mut self) {
        let cursor = &self.input.cursor;
        if cursor.offset < self.base {
            self.buffer.clear();
            self.base = cursor.offset;
        }
        (self.start, self.breaks) = ((cursor.offset - self.base) as usize, cursor.line);
        self.pending = false;
        self.skipped.clear();
    }

    fn decode(&mut self, bytes: Range<usize>) -> bool {
        let bytes = &self.buffer[bytes];
        match self.encoding.decode_without_bom_handling_and_without_replacement(bytes) {
            // Joining files with `cat` leaves a BOM at the start of a line.
            Some(Cow::Borrowed(text)) => {
                text.trim_start_matches('\u{feff}').clone_into(&mut self.text)
            }
            Some(Cow::Owned(text)) => self.text = text,
            None => return false,
        }
        true
    }

    fn find(&mut self) -> io::Result<Option<Found>> {
        let (mut searched, mut overlong) = (0, false);
        loop {
            let rest = &self.buffer[self.start..];
            let at_end = self.base + self.buffer.len() as u64 >= self.input.len;
            let (end, next) = match line_break(&rest[searched..], self.encoding) {
                Some(found) => (searched + found.start, searched + found.end),
                None if at_end && (overlong || !rest.is_empty()) => (rest.len(), rest.len()),
                None if at_end => return Ok(None),
                None => {
                    // Keep the last code unit, which may be the CR of a CRLF.
                    searched = rest.len().saturating_sub(2) & !1;
                    if searched > MAX_LINE_BYTES {
                        (self.start, searched, overlong) = (self.start + searched, 0, true);
                    }
                    self.fill()?;
                    continue;
                }
            };
            let bytes = self.start..self.start + end;
            self.start += next;
            let (terminated, overlong) = (next > end, overlong || end > MAX_LINE_BYTES);
            return Ok(Some(Found { bytes, terminated, overlong }));
        }
    }

    fn fill(&mut self) -> io::Result<()> {
        self.buffer.drain(..self.start);
        self.base += self.start as u64;
        self.start = 0;
        let from = self.base + self.buffer.len() as u64;
        let wanted = CHUNK_BYTES.min(self.input.len - from);
        self.buffer.reserve(wanted as usize);
        let mut chunk = self.input.bytes_from(from)?.take(wanted);
        match chunk.read_to_end(&mut self.buffer)? {
            0 => Err(io::ErrorKind::UnexpectedEof.into()),
            _ => Ok(()),
        }
    }
}

/// The first line break. A CR at the very end is none yet, since an LF may follow.
fn line_break(bytes: &[u8], encoding: &'static Encoding) -> Option<Range<usize>> {
    let (lf, cr): (&[u8], &[u8]) = match encoding {
        _ if encoding == UTF_16LE => (b"\n\0", b"\r\0"),
        _ if encoding == UTF_16BE => (b"\0\n", b"\0\r"),
        _ => (b"\n", b"\r"),
    };
    let width = lf.len();
    let unit = |at: usize| bytes.get(at..at + width);
    let start = memchr::memchr2_iter(b'\n', b'\r', bytes)
        .map(|at| at - at % width)
        .find(|&at| unit(at) == Some(lf) || unit(at) == Some(cr))?;
    let crlf = unit(start) == Some(cr) && unit(start + width)? == lf;
    Some(start..start + width * (1 + usize::from(crlf)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::formats::Cursor;

    fn read(bytes: &[u8], cursor: &mut Cursor, lines: &mut Vec<String>) -> Vec<Option<u64>> {
        let mut input = Input::of("a", bytes);
        input.cursor = cursor.clone();
        let keep = |line: &str| {
            lines.push(line.into());
            Ok(())
        };
        input.for_each_line(keep).unwrap();
        *cursor = input.cursor;
        input.problems.iter().map(|problem| problem.line).collect()
    }

    #[test]
    fn bad_lines_are_reported_and_the_rest_is_read() {
        let bytes = [b"a\n\xff\n", &*vec![b'x'; MAX_LINE_BYTES + 1], b"\r\n{}"].concat();
        let mut lines = Vec::new();
        let problems = read(&bytes, &mut Cursor::default(), &mut lines);
        assert_eq!(lines, ["a", "{}"]);
        assert_eq!(problems, [Some(2), Some(3)]);
    }

    proptest! {
        #![proptest_config(crate::seeded(200))]

        #[test]
        fn a_file_cut_anywhere_gives_the_same_lines(
            texts in prop::collection::vec("[aé\u{a0d}\u{d0a}🏁]{1,5}", 1..8),
            ending in prop::sample::select(vec!["\n", "\r\n", "\r"]),
            utf16: bool,
            cut: prop::sample::Index,
        ) {
            let text = format!("\u{feff}{}\n", texts.join(ending));
            let bytes: Vec<u8> = match utf16 {
                true => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
                false => text.into_bytes(),
            };
            let (mut cursor, mut lines) = (Cursor::default(), Vec::new());
            for end in [cut.index(bytes.len()), bytes.len()] {
                prop_assert_eq!(read(&bytes[..end], &mut cursor, &mut lines), []);
            }
            prop_assert_eq!(cursor.line, texts.len() as u64);
            prop_assert_eq!(lines, texts);
        }
    }
}
