//! The form that every format is brought to, and what the look of a line says about it.

use super::label;

pub const CELL_BORDER: &str = " | ";
/// Keeps the cells after it in their columns.
pub const EMPTY_CELL: &str = "—";
const MAX_TITLE_WORDS: usize = 14;
/// A line that ends in one of these goes on in the next, even if that begins with a number.
const UNFINISHED: [&str; 26] = [
    "article",
    "articles",
    "rule",
    "rules",
    "section",
    "sections",
    "clause",
    "clauses",
    "paragraph",
    "paragraphs",
    "see",
    "in",
    "of",
    "to",
    "under",
    "with",
    "by",
    "per",
    "the",
    "and",
    "or",
    "than",
    "from",
    "at",
    "for",
    "is",
];
const VERBS: [&str; 10] =
    ["must", "shall", "may", "will", "should", "is", "are", "cannot", "can", "do"];

#[derive(Clone, Debug, PartialEq)]
pub struct Paragraph {
    /// On one line, with its number or marker.
    pub text: String,
    pub role: Role,
    /// How many lists it is inside, beyond the first. Known only from markup.
    pub depth: usize,
    pub page: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// A lower level is a more important heading.
    Heading(u8),
    Row,
    Text,
}

impl Paragraph {
    /// `None` if the text is blank.
    pub fn new(text: &str, role: Role, page: Option<u32>) -> Option<Self> {
        let text = tidy(text);
        let text = label::after_bullet(&text).map_or_else(|| text.clone(), |r| format!("- {r}"));
        text.contains(char::is_alphanumeric).then_some(Self { text, role, depth: 0, page })
    }

    pub fn level(&self) -> Option<u8> {
        if let Role::Heading(level) = self.role { Some(level) } else { None }
    }
}

/// Single spaces, no invisible characters, and ligatures spelled out.
pub fn tidy(text: &str) -> String {
    let mut tidy = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\u{ad}' | '\u{200b}' | '\u{feff}' => {}
            'ﬀ'..='ﬆ' => unicode_normalization::char::decompose_compatible(c, |c| tidy.push(c)),
            _ if !c.is_whitespace() && !c.is_control() => tidy.push(c),
            _ if tidy.is_empty() || tidy.ends_with(' ') => {}
            _ => tidy.push(' '),
        }
    }
    tidy.truncate(tidy.trim_end().len());
    tidy
}

/// Short, and no sentence.
pub fn is_title(text: &str) -> bool {
    let words: Vec<_> = text.split(' ').take(MAX_TITLE_WORDS + 1).collect();
    let capitals = words.iter().all(|w| w.len() <= 3 || !w.starts_with(char::is_lowercase));
    let sentence = words.iter().any(|word| VERBS.contains(word)) || text.ends_with([':', '.']);
    words.len() <= MAX_TITLE_WORDS
        && text.starts_with(|c: char| c.is_alphanumeric() && !c.is_lowercase())
        && text.contains(char::is_alphabetic)
        && !text.ends_with([',', ';', '!'])
        && !text.contains(CELL_BORDER)
        && (!sentence || (capitals && !text.ends_with('.')))
}

/// Whether the line `next` begins a paragraph, or is `before` wrapped. `apart` says that the
/// layout suggests a break: there is a gap, or `before` stops short of the margin.
pub fn starts_paragraph(before: &str, next: &str, apart: bool) -> bool {
    let finished = before.ends_with(['.', ':', '!', '?']);
    if label::after_bullet(next).is_some() {
        true
    } else if label::after_label(next).is_some() {
        let runs_on = label::Number::parse(next)
            .is_some_and(|(_, rest)| rest.starts_with(char::is_lowercase));
        (apart && !runs_on) || !is_unfinished(before)
    } else if next.starts_with(char::is_lowercase) {
        apart && finished
    } else {
        (apart && !is_unfinished(before)) || (finished && is_title(next))
    }
}

fn is_unfinished(line: &str) -> bool {
    let (start, last) = line.rsplit_once(' ').unwrap_or(("", line));
    let ends_item = matches!(last, "and" | "or") && start.ends_with([',', ';']);
    // With a capital it may end a title ("2.1 General Rules"), except in a reference.
    let word = if last.starts_with("Article") || start.len() > 50 {
        last.to_lowercase()
    } else {
        last.into()
    };
    !ends_item && UNFINISHED.contains(&word.trim_start_matches('('))
}

/// Adds a wrapped line to its paragraph.
pub fn unwrap_onto(paragraph: &mut String, line: &str) {
    let split_word = paragraph.strip_suffix('-').is_some_and(|s| s.ends_with(char::is_alphabetic));
    if !split_word && !paragraph.is_empty() {
        paragraph.push(' ');
    }
    paragraph.push_str(line);
}
