//! Text as the words that carry its meaning.

use std::sync::LazyLock;

use foldhash::HashSet;

use crate::search::fold;
use crate::search::query::tokens;
use crate::store::Result;

/// Dropped everywhere, so that "cut the chicane" matches "cut chicane".
const FILLERS: &str = "a an the my his their your our its i he she they we of is are was were be \
    been being has have had";
/// All read as "me", so that "spun him" matches "spun me".
const OBJECTS: [&str; 6] = ["me", "him", "her", "them", "us", "you"];
/// They may be part of a phrase, and mean nothing alone.
const STOP_WORDS: &str = "about after again all also am and another any anyone around as at back \
    because before but by can cant could did didnt do does doesnt doing dont down during each else \
    for from get gets getting go going gonna got guy happen happened happens hes how if im in into \
    isnt it ive just like many me much no not now off ok okay on one only onto or other out over please \
    really say says shall should so some someone somebody still than that thats then there these \
    this those through to too under up very wasnt went what whats when where whether which while whilst \
    who whos why will with without wont would";
/// Nearly every question and every clause has them.
const WEAK_WORDS: &str = "allow allowed alleged article breach car cars corner driver drivers \
    illegal infringement lap legal may must offence penalised penalized penalties penalty permitted \
    race racing regulation regulations rule rules steward stewards track turn";

#[derive(Clone, Debug, PartialEq)]
pub struct Word {
    /// Folded, in lower case.
    pub text: String,
    /// As the index has it.
    pub stem: Vec<u8>,
}

impl Word {
    pub fn is_stop_word(&self) -> bool {
        is_among(STOP_WORDS, &self.text)
    }

    /// It may stand anywhere in a phrase: "pushed him off", "warming up the tyres".
    pub fn is_light(&self) -> bool {
        matches!(self.text.as_str(), "me" | "it" | "up")
    }

    pub fn is_denial(&self) -> bool {
        is_among("not never no didnt wasnt werent isnt hasnt havent", &self.text)
    }

    pub fn is_weak(&self) -> bool {
        is_among(WEAK_WORDS, &self.text) || self.text.bytes().all(|byte| byte.is_ascii_digit())
    }
}

pub fn words(text: &str) -> Result<Vec<Word>> {
    static SKIPPED: LazyLock<HashSet<&str>> =
        LazyLock::new(|| FILLERS.split_whitespace().collect());
    let folded = fold(text).to_lowercase();
    let words = tokens(&folded)?.into_iter().filter_map(|(stem, place)| {
        let text = folded.get(place).filter(|text| !SKIPPED.contains(text))?;
        let object = OBJECTS.contains(&text);
        Some(if object {
            Word { text: "me".into(), stem: "me".into() }
        } else {
            Word { text: text.into(), stem }
        })
    });
    Ok(words.collect())
}

fn is_among(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}
