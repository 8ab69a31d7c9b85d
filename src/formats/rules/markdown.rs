//! Markdown, read as the HTML that it stands for, since it may hold any HTML of its own.

use std::sync::LazyLock;

use pulldown_cmark::{Event, Options, Parser};
use regex::Regex;

use super::html;
use super::paragraph::Paragraph;

/// A heading, the rule under a table's header, or a line that begins in bold.
static SIGNS: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r"(?m)^(?:#{1,6} \S|\|? ?:?-{3,}:? ?\||[0-9. -]*\*\*[^*\n]+\*\*|\S.*\n(?:={3,}|-{3,}) *$)";
    Regex::new(pattern).expect("a valid pattern")
});

pub fn is_markdown(text: &str) -> bool {
    SIGNS.is_match(text)
}

pub fn read(text: &str) -> Vec<Paragraph> {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_HEADING_ATTRIBUTES
        | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    // Authors put one rule on each line, with no blank line between.
    let events = Parser::new_ext(text, options)
        .map(|event| if event == Event::SoftBreak { Event::HardBreak } else { event });
    let mut page = String::new();
    pulldown_cmark::html::push_html(&mut page, events);
    html::read(&page)
}
