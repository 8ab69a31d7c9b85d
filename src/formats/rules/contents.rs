//! Tables of contents, whose entries look like the clauses that they point to.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use super::label::{self, Number};
use super::paragraph::{CELL_BORDER, Paragraph, Role, is_title};

const MAX_ENTRY_BYTES: usize = 200;

static HEADING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)^(?:table of |art(?:icle)? )?(?:contents?|index):?$").expect("a valid pattern")
});
/// A title, then leaders or a gap, then a page number.
static ENTRY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(.*?\pL.*?)[ .…·_|]+[0-9]{1,3}$").expect("a valid pattern"));

pub fn without(paragraphs: Vec<Paragraph>) -> Vec<Paragraph> {
    let mut paragraphs = without_headed_table(paragraphs);
    let short = paragraphs.iter().enumerate().filter(|(_, p)| p.text.len() <= MAX_ENTRY_BYTES);
    let last_seen: HashMap<_, _> = short.map(|(at, p)| (key(&p.text), at)).collect();
    let mut places = 0..;
    paragraphs.retain(|paragraph| {
        let at = places.next().unwrap_or(0);
        let spaced = paragraph.role == Role::Row || paragraph.text.contains("...");
        let title = entry_title(paragraph).filter(|t| spaced && Number::parse(t).is_some());
        title.and_then(|title| last_seen.get(&key(title))).is_none_or(|&later| later <= at)
    });
    paragraphs
}

/// Drops from the heading "Contents" up to the headings of the first real rule.
fn without_headed_table(mut paragraphs: Vec<Paragraph>) -> Vec<Paragraph> {
    let is_heading = |p: &Paragraph| p.text.split(CELL_BORDER).any(|cell| HEADING.is_match(cell));
    let Some(start) = paragraphs.iter().position(is_heading) else { return paragraphs };
    let after = paragraphs.get(start + 1..).unwrap_or_default();
    let Some(length) = after.iter().position(is_prose) else { return paragraphs };
    let kept = leading_headings(after.get(..length).unwrap_or_default());
    paragraphs.drain(start..=start + length - kept);
    paragraphs
}

/// How many paragraphs at the end of `table` head the text after it.
fn leading_headings(table: &[Paragraph]) -> usize {
    let mut inner: Option<Number> = None;
    let mut count = 0;
    for paragraph in table.iter().rev() {
        let number = Number::parse(&paragraph.text).map(|number| number.0);
        let heads = match (&number, &inner) {
            _ if paragraph.level().is_some() => true,
            _ if entry_title(paragraph).is_some() => false,
            (Some(number), Some(inner)) => inner.follows(number),
            _ => count == 0,
        };
        if !heads {
            break;
        }
        inner = number.or(inner);
        count += 1;
    }
    count
}

fn is_prose(paragraph: &Paragraph) -> bool {
    let text = label::after_label(&paragraph.text).unwrap_or(&paragraph.text);
    paragraph.role == Role::Text
        && !is_title(text)
        && text.contains(char::is_lowercase)
        && entry_title(paragraph).is_none()
        && (text.ends_with(['.', ':', '!']) || text.len() > MAX_ENTRY_BYTES / 2)
}

fn entry_title(paragraph: &Paragraph) -> Option<&str> {
    let short = Some(&paragraph.text).filter(|text| text.len() <= 2 * MAX_ENTRY_BYTES)?;
    Some(ENTRY.captures(short)?.get(1)?.as_str())
}

fn key(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
