//! Plain text, laid out on a grid so that it can be read like a printed page.

use std::sync::LazyLock;

use regex::Regex;

use super::layout::{self, Run};
use super::paragraph::{Paragraph, tidy};

const TAB_COLUMNS: usize = 8;
/// In units of the font's size.
const COLUMN_WIDTH: f64 = 0.5;
const LINE_HEIGHT: f64 = 1.2;

/// Words that are no more than two spaces apart. A tab or a wider gap parts the cells of a table.
static WORDS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\S+(?:[^\S\t]{1,2}\S+)*").expect("a valid pattern"));

pub fn read(text: &str) -> Vec<Paragraph> {
    let paged = text.contains('\x0c');
    let mut runs = Vec::new();
    for (page, content) in (1..).zip(text.split('\x0c')) {
        for (row, line) in content.lines().enumerate() {
            let (mut column, mut read) = (0, 0);
            for words in WORDS.find_iter(line) {
                let left =
                    line.get(read..words.start()).unwrap_or("").chars().fold(column, advance);
                (column, read) = (left + words.as_str().chars().count(), words.end());
                let run = Run {
                    text: tidy(words.as_str()),
                    page: paged.then_some(page),
                    left: left as f64 * COLUMN_WIDTH,
                    right: column as f64 * COLUMN_WIDTH,
                    y: row as f64 * LINE_HEIGHT,
                    size: 1.0,
                };
                layout::push(&mut runs, run);
            }
        }
    }
    layout::paragraphs(runs)
}

fn advance(column: usize, space: char) -> usize {
    if space == '\t' { (column + 1).next_multiple_of(TAB_COLUMNS) } else { column + 1 }
}
