//! What a paragraph may begin with: a clause number, a list marker or the name of an appendix.

use std::sync::LazyLock;

use regex::Regex;

/// The most numbers that a book is believed to skip.
const MAX_SKIP: u32 = 3;

static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x)^
        (?<keyword>(?i:article|art\.|section|rule|chapter|part)\s+|§\s*)?
        (?<label>(?:(?<book>[A-Z])\.?)? (?<digits>[0-9]{1,3}(?:\.[0-9]{1,3})*) (?<suffix>\.?[a-z]\b)?)
        (?<stop>[.):]*)
        (?<gap>\s*[-–—|]\s+|\s*[–—]|\s*)";
    Regex::new(pattern).expect("a valid pattern")
});
static MARKER: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"^\(?([a-zA-Z]\.[0-9]{1,2}|[a-zA-Z]|[ivx]{2,5}|[0-9]{1,3})[.)](?:\s+|$)";
    Regex::new(pattern).expect("a valid pattern")
});
static APPENDIX: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"^((?i:appendix|annex|addendum))\s+([0-9]{1,2}|[A-Z]|[IVX]+)\b[\s.:|–—-]*";
    Regex::new(pattern).expect("a valid pattern")
});

#[derive(Clone, Debug, PartialEq)]
pub struct Number {
    /// As cited: `5.2.15`, `6.1.3a`, `B1.2`.
    pub label: String,
    /// A letter counts as its place in the alphabet.
    parts: Vec<u32>,
    /// A word or a mark says that it is a label: `Rule 4` or `4.`, but not the 4 of `4 laps`.
    pub marked: bool,
    /// It follows a word such as `Article`.
    pub named: bool,
}

impl Number {
    /// The number that `text` begins with, and the text after it.
    pub fn parse(text: &str) -> Option<(Self, &str)> {
        let found = NUMBER.captures(text)?;
        let group = |name| found.name(name).map_or("", |group| group.as_str());
        let rest = text.get(found.get(0)?.end()..)?;
        let run_on = !group("stop").is_empty() && rest.starts_with(char::is_uppercase);
        let named = !group("keyword").is_empty();
        let plain_word = !group("digits").contains('.') && !group("label").contains('.');
        let lettered = !group("book").is_empty() || !group("suffix").is_empty();
        if (group("gap").is_empty() && !rest.is_empty() && !run_on)
            || (lettered && plain_word && !named)
        {
            return None;
        }
        let letter = |name| group(name).chars().filter_map(alphabet_place);
        let digits = group("digits").split('.').filter_map(|part| part.parse().ok());
        let number = Self {
            label: group("label").into(),
            parts: letter("book").chain(digits).chain(letter("suffix")).collect(),
            marked: named || !group("stop").is_empty() || group("gap").contains(['-', '–', '—']),
            named,
        };
        Some((number, rest))
    }

    /// `7`, rather than `7.1`.
    pub fn is_plain(&self) -> bool {
        self.parts.len() == 1
    }

    pub fn first(&self) -> u32 {
        self.parts.first().copied().unwrap_or(0)
    }

    pub fn contains(&self, other: &Self) -> bool {
        // Some books number a section 3.0.
        let own = self.parts.strip_suffix(&[0]).filter(|own| !own.is_empty());
        other.parts != self.parts && other.parts.starts_with(own.unwrap_or(&self.parts))
    }

    pub fn is_sibling_of(&self, other: &Self) -> bool {
        self.parts.split_last().map(|last| last.1) == other.parts.split_last().map(|last| last.1)
    }

    /// It could be the very next clause after `earlier`, give or take a few skipped numbers.
    pub fn follows(&self, earlier: &Self) -> bool {
        let shared = self.parts.iter().zip(&earlier.parts).take_while(|(a, b)| a == b).count();
        let Some((&own, deeper)) = self.parts.get(shared..).and_then(<[u32]>::split_first) else {
            return false;
        };
        let lowest = earlier.parts.get(shared).map_or(0, |part| part + 1);
        (lowest..=lowest + MAX_SKIP).contains(&own) && deeper.iter().all(|&part| part <= 1)
    }
}

/// The marker of a list item (`d`, `a.1`, `iv`, `3`), and the text after it.
pub fn marker(text: &str) -> Option<(&str, &str)> {
    let found = MARKER.captures(text)?;
    Some((found.get(1)?.as_str(), text.get(found.get(0)?.end()..)?))
}

/// Where a marker of one letter or of digits stands in its list, from 1.
pub fn marker_place(marker: &str) -> Option<u32> {
    let letter = marker.chars().next().filter(|_| marker.len() == 1).and_then(alphabet_place);
    letter.or_else(|| marker.parse().ok())
}

fn alphabet_place(letter: char) -> Option<u32> {
    letter.is_ascii_alphabetic().then(|| letter.to_digit(36)).flatten().map(|digit| digit - 9)
}

/// The text after a bullet. Word's bullets are private-use characters of a symbol font.
pub fn after_bullet(text: &str) -> Option<&str> {
    let is_dot = |c| "•◦▪▫■●○‣∙·".contains(c) || ('\u{f000}'..='\u{f0ff}').contains(&c);
    let dash = || text.strip_prefix(['-', '–', '*']).filter(|r| r.is_empty() || r.starts_with(' '));
    text.strip_prefix(is_dot).or_else(dash).map(str::trim_start)
}

/// `Appendix 6`, and the title after it.
pub fn appendix(text: &str) -> Option<(String, &str)> {
    let found = APPENDIX.captures(text)?;
    let (whole, [word, mark]) = found.extract();
    let (initial, rest) = word.split_at_checked(1)?;
    let name = format!("{}{} {mark}", initial.to_uppercase(), rest.to_lowercase());
    Some((name, text.get(whole.len()..)?))
}

/// The text after a bullet, a marker or a number that is plainly a label.
pub fn after_label(text: &str) -> Option<&str> {
    let number = || Number::parse(text).filter(|(n, _)| n.marked || !n.is_plain()).map(|n| n.1);
    after_bullet(text).or_else(number).or_else(|| marker(text).map(|marker| marker.1))
}
