//! HTML, whole pages or fragments.

use std::mem;
use std::sync::LazyLock;

use regex::Regex;
use scraper::node::Element;
use scraper::{ElementRef, Html, Node};

use super::paragraph::{self, CELL_BORDER, EMPTY_CELL, Paragraph, Role, tidy};

/// Not part of the rules: struck-out text, controls, and a site's own furniture.
const SKIPPED: [&str; 14] = [
    "head", "script", "style", "template", "noscript", "svg", "nav", "footer", "select", "iframe",
    "textarea", "del", "s", "strike",
];
const BLOCKS: [&str; 15] = [
    "p",
    "div",
    "section",
    "article",
    "header",
    "main",
    "aside",
    "blockquote",
    "table",
    "caption",
    "dl",
    "dd",
    "details",
    "figcaption",
    "hr",
];
/// A term or a summary heads what follows it, as if it were an `h7`.
const LABEL_LEVEL: u8 = 7;
/// A line this short was broken on purpose, not wrapped by an editor.
const SHORT_LINE_BYTES: usize = 55;
/// A cell this long is a page laid out with a table.
const MAX_CELL_BYTES: usize = 1500;

static TAGS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)<(?:html|body|h[1-6]|p|div|li|table|br)(?:\s[^<>]*)?/?>")
        .expect("a valid pattern")
});
/// "rule 10.b": the book letters its items, in a style sheet that is not here to be read.
static LETTERED_REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\b(?:[Rr]ules?|[Ss]ection|in|see) [0-9]{1,2}\.[a-z]\b").expect("a valid pattern")
});

pub fn is_html(text: &str) -> bool {
    TAGS.is_match(text)
}

/// A whole document, whatever else its text resembles.
pub fn is_page(text: &str) -> bool {
    let start = text.trim_start().chars().take(9).collect::<String>().to_lowercase();
    ["<!doctype", "<html", "<?xml"].iter().any(|opening| start.starts_with(opening))
}

pub fn read(text: &str) -> Vec<Paragraph> {
    let mut reader = Reader { lettered: LETTERED_REFERENCE.is_match(text), ..Reader::default() };
    reader.children(Html::parse_document(text).root_element());
    reader.end_paragraph(Role::Text);
    reader.paragraphs
}

#[derive(Default)]
struct Reader {
    paragraphs: Vec<Paragraph>,
    /// The open paragraph, with `\n` for each line break.
    open: String,
    /// The marker of a list item that has no text yet.
    marker: Option<String>,
    lists: Vec<List>,
    lettered: bool,
    preformatted: bool,
}

struct List {
    style: Style,
    next: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Bullets,
    Numbers,
    Letters,
}

impl Reader {
    fn children(&mut self, parent: ElementRef) {
        for child in parent.children() {
            match (child.value(), ElementRef::wrap(child)) {
                (Node::Text(text), _) if self.preformatted => self.open.push_str(text),
                (Node::Text(text), _) => self.open.push_str(&text.replace('\n', " ")),
                (_, Some(element)) => self.element(element),
                _ => {}
            }
        }
    }

    fn element(&mut self, element: ElementRef) {
        match element.value().name() {
            name if SKIPPED.contains(&name) => {}
            "br" => self.open.push('\n'),
            "ol" | "ul" => self.list(element),
            "li" => self.item(element),
            "tr" if is_data_row(element) => self.row(element),
            "dt" | "summary" => self.block(element, Role::Heading(LABEL_LEVEL)),
            "pre" => {
                self.preformatted = true;
                self.block(element, Role::Text);
                self.preformatted = false;
            }
            name if BLOCKS.contains(&name) || name == "td" => self.block(element, Role::Text),
            name => match name.strip_prefix('h').and_then(|level| level.parse().ok()) {
                Some(level) => self.block(element, Role::Heading(level)),
                None => self.children(element),
            },
        }
    }

    fn block(&mut self, element: ElementRef, role: Role) {
        self.end_paragraph(Role::Text);
        self.children(element);
        self.end_paragraph(role);
    }

    fn list(&mut self, element: ElementRef) {
        if is_contents(element) {
            return;
        }
        self.end_paragraph(Role::Text);
        let next = element.attr("start").and_then(|start| start.parse().ok()).unwrap_or(1);
        self.lists.push(List { style: self.style(element.value()), next });
        self.block(element, Role::Text);
        self.lists.pop();
    }

    fn style(&self, list: &Element) -> Style {
        let css = list.attr("style").unwrap_or("");
        let named = matches!(list.attr("type"), Some("a" | "A")) || css.contains("-alpha");
        if list.name() == "ul" {
            Style::Bullets
        } else if named || (self.lettered && self.lists.is_empty()) {
            Style::Letters
        } else {
            Style::Numbers
        }
    }

    fn item(&mut self, element: ElementRef) {
        self.end_paragraph(Role::Text);
        self.marker = self.lists.last_mut().map(|list| {
            let place = element.attr("value").and_then(|v| v.parse().ok()).unwrap_or(list.next);
            list.next = place.saturating_add(1);
            let letter = place.checked_sub(1).and_then(|before| ('a'..='z').nth(before as usize));
            match (list.style, letter) {
                (Style::Bullets, _) => "-".into(),
                (Style::Letters, Some(letter)) => format!("{letter})"),
                _ => format!("{place}."),
            }
        });
        self.children(element);
        self.end_paragraph(Role::Text);
        self.marker = None;
    }

    fn row(&mut self, row: ElementRef) {
        self.end_paragraph(Role::Text);
        let cells: Vec<_> = row.child_elements().map(cell_text).collect();
        self.push(&cells.join(CELL_BORDER), Role::Row);
    }

    fn end_paragraph(&mut self, role: Role) {
        let open = mem::take(&mut self.open);
        let (mut text, mut before) = (String::new(), String::new());
        for line in open.lines().map(tidy).filter(|line| !line.is_empty()) {
            let apart = before.len() < SHORT_LINE_BYTES || before.ends_with(['.', ':']);
            if role == Role::Text && paragraph::starts_paragraph(&before, &line, apart) {
                self.push(&mem::take(&mut text), role);
            }
            paragraph::unwrap_onto(&mut text, &line);
            before = line;
        }
        self.push(&text, role);
    }

    fn push(&mut self, text: &str, role: Role) {
        let Some(mut paragraph) = Paragraph::new(text, role, None) else { return };
        // An item that carries a label of its own shows that one.
        let unlabelled = super::label::after_label(&paragraph.text).is_none();
        if let Some(marker) = self.marker.take().filter(|_| unlabelled) {
            paragraph.text = format!("{marker} {}", paragraph.text);
        }
        paragraph.depth = self.lists.len().saturating_sub(1);
        self.paragraphs.push(paragraph);
    }
}

fn cell_text(cell: ElementRef) -> String {
    let mut reader = Reader::default();
    reader.block(cell, Role::Text);
    let lines: Vec<_> = reader.paragraphs.into_iter().map(|paragraph| paragraph.text).collect();
    if lines.is_empty() { EMPTY_CELL.into() } else { lines.join("; ") }
}

fn is_data_row(row: ElementRef) -> bool {
    let holds_page =
        |inner: ElementRef| matches!(inner.value().name(), "table" | "h1" | "h2" | "h3");
    row.child_elements().all(|cell| cell.text().map(str::len).sum::<usize>() <= MAX_CELL_BYTES)
        && !row.descendent_elements().any(holds_page)
}

/// A list of nothing but links to places in the same page.
fn is_contents(list: ElementRef) -> bool {
    let letters =
        |e: ElementRef| e.text().flat_map(str::chars).filter(|c| c.is_alphabetic()).count();
    let links =
        list.descendent_elements().filter(|e| e.attr("href").is_some_and(|h| h.starts_with('#')));
    links.map(letters).sum::<usize>() == letters(list)
}
