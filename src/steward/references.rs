//! A clause's references to others in its book.

use std::sync::LazyLock;

use regex::Regex;

const NUMBER: &str = r"([A-Z]?[0-9]+(?:\.[0-9]+|\.[a-z]\b)*)(?: ?\(?([a-z])\))?";

/// A word that introduces numbers, the numbers, and what may show them to be another book's.
static LIST: LazyLock<Regex> = LazyLock::new(|| {
    let lead = r"(?:\b(?i:articles?|art\.|rules?|sections?|clauses?|paragraphs?)|§|\b(?:[Ss]ee|[Uu]nder|[Pp]er|in|with|by|to)(?<bare>))";
    let after = r"(?<foreign> of the (?:[A-Z0-9]|iRacing)| ?(?:%|s\b|sec|m\b|km|kg|metre|meter|litre|liter|hour|minute|lap|car|point))?";
    let pattern = format!(r"{lead} ?(?<numbers>{NUMBER}(?:(?:,|,? or|,? and) {NUMBER})*){after}");
    Regex::new(&pattern).expect("a valid pattern")
});
static ONE: LazyLock<Regex> = LazyLock::new(|| Regex::new(NUMBER).expect("a valid pattern"));

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reference<'a> {
    pub number: &'a str,
    /// The `d` of `54.3d)`.
    pub item: Option<&'a str>,
}

pub fn references(text: &str) -> Vec<Reference<'_>> {
    let mut references = Vec::new();
    for list in LIST.captures_iter(text).filter(|list| list.name("foreign").is_none()) {
        let numbers = list.name("numbers").map_or("", |numbers| numbers.as_str());
        for one in ONE.captures_iter(numbers) {
            let group = |at| one.get(at).map(|group| group.as_str());
            // "Under 5" is a quantity, unless a word such as "Article" says otherwise.
            let number =
                group(1).filter(|number| number.contains('.') || list.name("bare").is_none());
            references.extend(number.map(|number| Reference { number, item: group(2) }));
        }
    }
    references
}
