//! Which paragraphs begin a section. A number alone does not say: cross-references, lists and
//! figures begin lines too. So each is weighed against the numbers before and after it.

use crate::formats::rules::label::{self, Number};
use crate::formats::rules::paragraph::{Paragraph, Role, is_title};

/// With fewer sections than this, a book is taken to head its parts with plain short lines.
const MIN_SECTIONS: usize = 3;
/// How far ahead the next number is looked for.
const LOOKAHEAD_PARAGRAPHS: usize = 60;

/// How a section begins, and the rest of its first paragraph.
pub enum Start<'a> {
    Numbered(Number, &'a str),
    Appendix(String, &'a str),
    Heading(&'a str),
}

/// One entry for each paragraph.
pub fn find(paragraphs: &[Paragraph]) -> Vec<Option<Start<'_>>> {
    let marked = scan(paragraphs, false);
    if marked.iter().flatten().count() >= MIN_SECTIONS { marked } else { scan(paragraphs, true) }
}

fn scan(paragraphs: &[Paragraph], plain_headings: bool) -> Vec<Option<Start<'_>>> {
    let numbers_rules =
        paragraphs.iter().any(|paragraph| is_named_rule(&paragraph.text) == Some(true));
    let mut scan = Scan { plain_headings, numbers_rules, ..Scan::default() };
    let mut before = None;
    let starts = paragraphs.iter().enumerate().map(|(at, paragraph)| {
        let after = paragraphs.get(at + 1..).unwrap_or_default();
        scan.step(before.replace(paragraph), paragraph, after)
    });
    starts.collect()
}

#[derive(Default)]
struct Scan {
    plain_headings: bool,
    /// It has "Rule 7", so its "Section 2" is only a heading.
    numbers_rules: bool,
    /// The last number that began a section.
    current: Option<Number>,
    /// That number's article began with a real heading, so the next one will too.
    headed: bool,
    /// The last number of a list inside the section.
    listed: Option<u32>,
    /// An unnumbered heading has come since the last number, so numbering may start again.
    may_restart: bool,
}

impl Scan {
    fn step<'a>(
        &mut self,
        before: Option<&Paragraph>,
        paragraph: &'a Paragraph,
        after: &[Paragraph],
    ) -> Option<Start<'a>> {
        if let Some((name, title)) = label::appendix(&paragraph.text)
            && (title.is_empty() || paragraph.level().is_some() || is_title(title))
        {
            (self.current, self.listed, self.headed) = (None, None, false);
            return Some(Start::Appendix(name, title));
        }
        if self.numbers_rules
            && is_named_rule(&paragraph.text) == Some(false)
            && is_title(&paragraph.text)
        {
            self.may_restart = true;
            return Some(Start::Heading(&paragraph.text));
        }
        if let Some((number, rest)) = Number::parse(&paragraph.text) {
            let in_table = paragraph.role == Role::Row
                && before.into_iter().chain(after.first()).any(|other| other.role == Role::Row);
            let begins = if number.is_plain() {
                !in_table && self.begins_article(&number, rest, paragraph, after)
            } else {
                self.begins_clause(&number, rest, paragraph, after)
            };
            if begins {
                self.headed =
                    if number.is_plain() { paragraph.level().is_some() } else { self.headed };
                (self.current, self.listed, self.may_restart) = (Some(number.clone()), None, false);
                return Some(Start::Numbered(number, rest));
            }
            if number.is_plain() && number.marked && paragraph.depth == 0 {
                self.listed = Some(number.first());
            }
        }
        if !self.is_heading(before, paragraph, after) {
            return None;
        }
        (self.listed, self.may_restart) = (None, true);
        Some(Start::Heading(&paragraph.text))
    }

    /// For a number such as `5.2`.
    fn begins_clause(
        &self,
        number: &Number,
        rest: &str,
        paragraph: &Paragraph,
        after: &[Paragraph],
    ) -> bool {
        let in_order = self.current.as_ref().is_some_and(|current| number.follows(current));
        let runs_on = rest.starts_with(char::is_lowercase) && label::marker(rest).is_none();
        if paragraph.level().is_some() {
            return true;
        }
        if paragraph.role == Role::Row && !rest.contains(char::is_alphabetic) {
            return false;
        }
        let next = next_clause(after);
        let leads_on =
            next.as_ref().is_some_and(|next| next.follows(number) || next.is_sibling_of(number));
        if runs_on || rest.is_empty() {
            // Unless the real clause of that number is still to come.
            return in_order && next.is_none_or(|next| next.follows(number));
        }
        let mistyped = self.current.as_ref().is_none_or(|current| number.is_sibling_of(current));
        in_order || leads_on || mistyped || self.may_restart
    }

    /// For a number such as `5`.
    fn begins_article(
        &self,
        number: &Number,
        rest: &str,
        paragraph: &Paragraph,
        after: &[Paragraph],
    ) -> bool {
        let at_start = (self.current.is_none() || self.may_restart) && number.first() <= 1;
        let in_order =
            at_start || self.current.as_ref().is_some_and(|current| number.follows(current));
        if paragraph.level().is_some() {
            return number.marked || in_order;
        }
        if paragraph.depth > 0 || rest.starts_with(char::is_lowercase) {
            return false;
        }
        if number.named {
            return in_order || self.current.is_none();
        }
        let next = next_clause(after);
        let goes_back = next.as_ref().is_some_and(|next| next.first() < number.first());
        if goes_back || !(in_order || self.current.is_none()) {
            return false;
        }
        let comes_after = |earlier: u32| earlier + 1 == number.first();
        let in_list = self.listed.is_some_and(comes_after);
        let resumes = self.current.as_ref().is_some_and(|current| comes_after(current.first()));
        if resumes && number.marked && number.first() > 1 && !in_list && !self.headed {
            return true;
        }
        let adjacent = after.first().and_then(|next| Number::parse(&next.text)).map(|next| next.0);
        match adjacent {
            Some(adjacent) if number.contains(&adjacent) => true,
            Some(adjacent) if adjacent.is_plain() && adjacent.first() == number.first() + 1 => {
                false
            }
            _ if !is_title(rest) || (in_list && rest.contains(char::is_lowercase)) => false,
            _ if next.is_some_and(|next| number.contains(&next)) => true,
            _ => {
                let has_body = after.first().is_some_and(|next| next.level().is_none());
                has_body && !self.headed && (number.marked || in_order)
            }
        }
    }

    fn is_heading(
        &self,
        before: Option<&Paragraph>,
        paragraph: &Paragraph,
        after: &[Paragraph],
    ) -> bool {
        if paragraph.role != Role::Text {
            return paragraph.level().is_some();
        }
        let Some(next) = after.first() else { return false };
        let text = &paragraph.text;
        let introduced = before.is_some_and(|before| before.text.ends_with(':'));
        if introduced || label::after_label(text).is_some() || !is_title(text) {
            return false;
        }
        let heads_numbers = Number::parse(&next.text)
            .is_some_and(|(next, _)| !next.is_plain() && next.label.ends_with(".1"));
        let follows_text = before.is_none_or(|before| before.text.ends_with('.'));
        let heads_text = !is_title(&next.text) || before.is_none();
        (heads_numbers && follows_text) || (self.plain_headings && heads_text)
    }
}

/// True for "Rule 7", false for "Section 2" and its like, and `None` for all else.
fn is_named_rule(text: &str) -> Option<bool> {
    let (number, rest) = Number::parse(text)?;
    let named = number.named && number.is_plain() && !rest.starts_with(char::is_lowercase);
    named.then(|| text.starts_with(['R', 'r']))
}

/// The next number such as `5.2` that looks like the start of a clause, in the same appendix.
fn next_clause(after: &[Paragraph]) -> Option<Number> {
    let near = after.iter().take(LOOKAHEAD_PARAGRAPHS);
    near.take_while(|paragraph| label::appendix(&paragraph.text).is_none())
        .filter_map(|paragraph| Number::parse(&paragraph.text))
        .find(|(number, rest)| {
            !number.is_plain() && !rest.starts_with(|c: char| c.is_ascii_digit())
        })
        .map(|(number, _)| number)
}
