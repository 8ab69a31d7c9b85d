//! Prefixes under a stemmer. The index has "overtaking" as `overtak`, which `overtaki*` misses;
//! and it stems `gas*` to `ga*`, which finds "game". So such a prefix is shortened until it
//! misses nothing, and its matches are checked against their words.

use crate::search::Term;
use crate::search::query::tokens;
use crate::store::{Result, Snapshot};

/// Endings that the Porter stemmer takes off or changes.
const ENDINGS: &[&str] = &[
    "s", "es", "ies", "ed", "ing", "ings", "ingly", "edly", "e", "y", "er", "ers", "al", "als",
    "ally", "ic", "ical", "ically", "able", "ably", "ability", "ible", "ibility", "ance", "ancy",
    "ence", "ency", "ant", "ent", "ently", "ment", "ments", "ement", "ements", "ion", "ions",
    "ation", "ations", "ational", "ional", "ator", "ate", "ated", "ating", "ative", "ism", "ity",
    "ities", "ive", "ively", "iveness", "ize", "ized", "izing", "ization", "ous", "ously", "ful",
    "fully", "fulness", "ness", "ality", "alism",
];

/// What a match of a shortened prefix must have: a word that starts as typed, or that is a form
/// of the typed word.
pub struct WordStart {
    typed: String,
    stem: Vec<u8>,
}

impl WordStart {
    pub fn is_in(&self, folded: &str) -> Result<bool> {
        let starts = |word: &str| plain(word).starts_with(&self.typed);
        Ok(tokens(folded)?
            .into_iter()
            .any(|(stem, range)| stem == self.stem || starts(&folded[range])))
    }
}

/// The FTS5 phrase for a term that ends in a prefix, and the check that its matches need.
pub fn widen(db: &Snapshot, term: &Term) -> Result<(String, Option<WordStart>)> {
    let Some((stem, last)) = tokens(&term.text)?.pop() else {
        return Ok((term.expression(), None));
    };
    let typed = plain(&term.text[last.clone()]);
    if !typed.is_ascii() {
        return Ok((term.expression(), None));
    }
    let mut keep = shared(&typed, &stem);
    for word in completions(&typed) {
        let other = stem_of(&word)?;
        if shared(&typed, &other) < keep && db.chat_with_term(&other)? > 0 {
            keep = shared(&typed, &other);
        }
    }
    // FTS5 will stem what is kept as well, which must not lead it elsewhere.
    while !typed.as_bytes()[..keep].starts_with(&stem_of(&typed[..keep])?) {
        keep -= 1;
    }
    if keep == typed.len() && stem == typed.as_bytes() || keep == 0 {
        return Ok((term.expression(), None));
    }
    let text = format!("{}{}", &term.text[..last.start], &typed[..keep]);
    Ok((Term { text, ..term.clone() }.expression(), Some(WordStart { typed, stem })))
}

/// The words that `start` would make with each ending, whole or already begun.
fn completions(start: &str) -> impl Iterator<Item = String> {
    ENDINGS.iter().flat_map(move |ending| {
        let begun = (0..ending.len()).filter(|&typed| start.ends_with(&ending[..typed]));
        begun.map(move |typed| format!("{start}{}", &ending[typed..]))
    })
}

fn stem_of(word: &str) -> Result<Vec<u8>> {
    Ok(tokens(word)?.pop().map(|(stem, _)| stem).unwrap_or_default())
}

fn shared(word: &str, stem: &[u8]) -> usize {
    word.bytes().zip(stem).take_while(|(a, b)| a == *b).count()
}

/// In lower case and without accents.
fn plain(word: &str) -> String {
    use unicode_normalization::UnicodeNormalization;
    use unicode_normalization::char::is_combining_mark;
    word.nfd().filter(|&c| !is_combining_mark(c)).flat_map(char::to_lowercase).collect()
}
