//! Paragraphs to clauses: each section's number, title and place under the headings.

mod items;
mod starts;

use std::collections::HashMap;

use super::Clause;
use super::label::{self, Number};
use super::paragraph::{CELL_BORDER, Paragraph, Role, is_title};
use starts::Start;

/// A longer clause goes on in another, so that an answer that quotes it stays readable.
const MAX_CLAUSE_BYTES: usize = 12_000;
const MAX_NAME_CHARS: usize = 120;
/// Of a heading that is only a short line: below every real one.
const PLAIN_LEVEL: u8 = u8::MAX;

#[derive(Clone, Default)]
struct Section {
    number: Option<Number>,
    appendix: Option<String>,
    title: String,
    level: Option<u8>,
    page: Option<u32>,
}

impl Section {
    /// The section, and whatever of its first paragraph is not its title.
    fn new(start: Start, first: &Paragraph) -> (Self, Option<Paragraph>) {
        let mut section = Self { level: first.level(), page: first.page, ..Self::default() };
        let rest = match start {
            Start::Numbered(number, rest) => {
                section.number = Some(number);
                rest
            }
            Start::Appendix(name, rest) => {
                section.appendix = Some(name);
                rest
            }
            Start::Heading(text) => {
                section.level.get_or_insert(PLAIN_LEVEL);
                text
            }
        };
        let heading = section.level.is_some() && (section.number.is_none() || !rest.ends_with('.'));
        let all_title = heading || is_title(rest);
        let title = if all_title { rest } else { run_in_title(rest, first.role) };
        section.title = title.trim_end_matches(':').chars().take(MAX_NAME_CHARS).collect();
        let whole = all_title && rest.chars().count() <= MAX_NAME_CHARS;
        (
            section,
            (!whole && !rest.is_empty()).then(|| Paragraph { text: rest.into(), ..first.clone() }),
        )
    }

    fn encloses(&self, inner: &Self) -> bool {
        match (&self.number, &inner.number, self.level, inner.level) {
            _ if inner.appendix.is_some() => false,
            (Some(own), Some(other), ..) => own.contains(other),
            (None, Some(other), Some(PLAIN_LEVEL), _) => {
                !other.is_plain() || inner.title.is_empty()
            }
            (.., Some(own), Some(other)) => own < other,
            (Some(own), None, None, other) => {
                own.is_plain() && !self.title.is_empty() && other == Some(PLAIN_LEVEL)
            }
            _ => true,
        }
    }

    fn name(&self) -> Option<&str> {
        self.number.as_ref().map(|number| number.label.as_str()).or(self.appendix.as_deref())
    }

    fn heading(&self) -> Option<String> {
        let name = self.name().map(|name| format!("{name} ")).unwrap_or_default();
        (!self.title.is_empty()).then(|| name + &self.title)
    }
}

/// The title of "Blocking: one move is allowed", or of a row that begins with one.
fn run_in_title(text: &str, role: Role) -> &str {
    const MAX_WORDS: usize = 5;
    let borders: &[&str] =
        if role == Role::Row { &[CELL_BORDER] } else { &[": ", " - ", " – ", " — "] };
    let mut titles =
        borders.iter().filter_map(|border| text.split_once(border)).map(|parts| parts.0);
    titles.find(|title| is_title(title) && title.split(' ').count() <= MAX_WORDS).unwrap_or("")
}

pub fn clauses(paragraphs: Vec<Paragraph>) -> Vec<Clause> {
    let mut writer = Writer::default();
    let mut body = Vec::new();
    for (start, paragraph) in starts::find(&paragraphs).into_iter().zip(&paragraphs) {
        match start {
            Some(start) => {
                let (section, text) = Section::new(start, paragraph);
                writer.close(std::mem::replace(&mut body, Vec::from_iter(text)), Some(&section));
                writer.enter(section);
            }
            None => body.push(paragraph.clone()),
        }
    }
    writer.close(body, None);
    writer.finish()
}

#[derive(Default)]
struct Writer {
    /// The open section last, after those that enclose it.
    open: Vec<Section>,
    clauses: Vec<Clause>,
    /// The items under unnumbered headings: each one's place in `clauses`, and its own number.
    loose_items: Vec<(usize, String)>,
}

impl Writer {
    fn enter(&mut self, section: Section) {
        let unrelated = |outer: &Section| {
            outer.number.is_some() && section.number.is_some() && !outer.encloses(&section)
        };
        self.open.truncate(self.open.iter().position(unrelated).unwrap_or(self.open.len()));
        while self.open.pop_if(|outer| !outer.encloses(&section)).is_some() {}
        self.open.push(section);
    }

    /// Writes the open section, whose text is `body`.
    fn close(&mut self, mut body: Vec<Paragraph>, next: Option<&Section>) {
        if let Some(appendix) =
            self.open.last_mut().filter(|s| s.appendix.is_some() && s.title.is_empty())
            && body.first().is_some_and(|first| {
                is_title(&first.text) && label::after_label(&first.text).is_none()
            })
        {
            appendix.title = body.remove(0).text;
        }
        let section = self.open.last().cloned().unwrap_or_default();
        if body.is_empty()
            && section.number.is_some()
            && !next.is_some_and(|next| section.encloses(next))
        {
            // "2.1 No blocking" is the whole rule.
            body.extend(Paragraph::new(&section.title, Role::Text, section.page));
        }
        let name = self.name();
        if section.number.as_ref().is_some_and(|number| !number.is_plain()) {
            return self.write(name, &body, section.page, false);
        }
        for item in items::split(body, section.number.is_none()) {
            let page = item.body.first().and_then(|first| first.page);
            if item.path.is_empty() {
                self.write(name.clone(), &item.body, section.page.or(page), false);
                continue;
            }
            if self.open.iter().all(|section| section.name().is_none()) {
                self.loose_items.push((self.clauses.len(), item.path.clone()));
            }
            let joint = if section.number.is_some() { '.' } else { ' ' };
            self.write(format!("{name}{joint}{}", item.path), &item.body, page, true);
        }
    }

    /// What the open section is cited as.
    fn name(&self) -> String {
        let Some(section) = self.open.last() else { return "Preamble".into() };
        let appendix = self.open.iter().find_map(|outer| outer.appendix.as_deref());
        let number = self.open.iter().rev().find_map(|outer| outer.number.as_ref());
        let title = section.name().is_none().then_some(section.title.as_str());
        let own = [number.map(|number| number.label.as_str()), title];
        let own = own.into_iter().flatten().collect::<Vec<_>>().join(" ");
        match appendix {
            Some(appendix) if own.is_empty() => appendix.into(),
            Some(appendix) => format!("{appendix}, {own}"),
            None => own,
        }
    }

    fn write(&mut self, number: String, body: &[Paragraph], page: Option<u32>, is_item: bool) {
        let outer = self.open.len().saturating_sub(usize::from(!is_item));
        let mut titles = self.open.iter().rev().map(|section| &section.title);
        let mut clause = Clause {
            number,
            title: titles.find(|title| !title.is_empty()).cloned().unwrap_or_default(),
            headings: self.open.iter().take(outer).filter_map(Section::heading).collect(),
            text: String::new(),
            page,
        };
        let margin = body.first().map_or(0, |first| first.depth);
        for paragraph in body {
            let listed = label::after_label(&paragraph.text).is_some();
            let indent = if listed { paragraph.depth.saturating_sub(margin) } else { 0 };
            for piece in pieces(&paragraph.text) {
                if clause.text.len() + piece.len() > MAX_CLAUSE_BYTES && !clause.text.is_empty() {
                    let text = std::mem::take(&mut clause.text);
                    self.clauses.push(Clause { text, ..clause.clone() });
                    clause.page = paragraph.page;
                }
                let line_break = if clause.text.is_empty() { "" } else { "\n" };
                clause.text.extend([line_break, &"  ".repeat(indent), piece]);
            }
        }
        if !clause.text.is_empty() {
            self.clauses.push(clause);
        }
    }

    fn finish(mut self) -> Vec<Clause> {
        // Items numbered right through the book are cited by that number alone.
        let mut uses: HashMap<String, usize> = HashMap::new();
        let numbers = self.clauses.iter().map(|clause| &clause.number);
        for number in numbers.chain(self.loose_items.iter().map(|item| &item.1)) {
            *uses.entry(number.clone()).or_default() += 1;
        }
        let unique = |path: &String| {
            path.starts_with(|c: char| c.is_ascii_digit()) && uses.get(path) == Some(&1)
        };
        if self.loose_items.iter().all(|(_, path)| unique(path)) {
            for (at, path) in self.loose_items {
                if let Some(clause) = self.clauses.get_mut(at) {
                    clause.number = path;
                }
            }
        }
        uses.clear();
        for clause in &mut self.clauses {
            let count = uses.entry(clause.number.clone()).or_default();
            *count += 1;
            if *count > 1 {
                clause.number = format!("{} ({count})", clause.number);
            }
        }
        self.clauses
    }
}

/// A paragraph in pieces that each fit in a clause, cut between words where it can be.
fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (fits, beyond) = text.split_at(text.floor_char_boundary(MAX_CLAUSE_BYTES));
        let cut = fits.rfind(' ').filter(|&at| at > 0 && !beyond.is_empty()).unwrap_or(fits.len());
        let (piece, rest) = text.split_at(cut);
        text = rest.trim_start();
        (!piece.is_empty()).then_some(piece)
    })
}
