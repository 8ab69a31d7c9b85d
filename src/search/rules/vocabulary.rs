//! The racing vocabulary, and finding its topics in a text.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use foldhash::HashMap;

use super::words::{Word, words};
use crate::formats::rules::vocabulary::{self, File, Kind};
use crate::store::{Result, Snapshot};

/// The most words that may stand inside a phrase.
const MAX_GAP_WORDS: usize = 1;

/// A topic's place in the vocabulary.
pub type TopicId = usize;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Usage {
    Near,
    Heard,
    Written,
}

#[derive(Clone)]
struct Phrase {
    words: Vec<Word>,
    /// `None` for a phrase to ignore.
    meaning: Option<(TopicId, Usage)>,
}

#[derive(Clone, Default)]
struct Topic {
    name: String,
    kind: Kind,
    during: Vec<String>,
}

pub struct Mention {
    pub topic: TopicId,
    pub usage: Usage,
    pub words: Range<usize>,
}

#[derive(Clone, Default)]
pub struct Vocabulary {
    topics: Vec<Topic>,
    by_first_stem: HashMap<Vec<u8>, Vec<Phrase>>,
}

impl Vocabulary {
    /// The built-in one, with what the rules folder adds.
    pub fn load(db: &Snapshot) -> Result<Cow<'static, Self>> {
        static BUILT_IN: OnceLock<Vocabulary> = OnceLock::new();
        let built_in = match BUILT_IN.get() {
            Some(built_in) => built_in,
            None => {
                let mut built_in = Self::default();
                built_in.add(
                    vocabulary::parse(include_str!("vocabulary.toml")).expect("it is valid"),
                )?;
                BUILT_IN.get_or_init(|| built_in)
            }
        };
        let mut whole = Cow::Borrowed(built_in);
        for file in db.vocabularies()?.iter().filter_map(|text| vocabulary::parse(text).ok()) {
            whole.to_mut().add(file)?;
        }
        Ok(whole)
    }

    fn add(&mut self, file: File) -> Result<()> {
        self.add_phrases(&file.ignore, None)?;
        for topic in file.topics {
            let id = self.topic(&topic.name).unwrap_or_else(|| {
                self.topics.push(Topic { name: topic.name, ..Topic::default() });
                self.topics.len() - 1
            });
            if let Some(known) = self.topics.get_mut(id) {
                known.kind = topic.kind.unwrap_or(known.kind);
                known.during.extend(topic.during);
            }
            self.add_phrases(&topic.heard, Some((id, Usage::Heard)))?;
            self.add_phrases(&topic.written, Some((id, Usage::Written)))?;
            self.add_phrases(&topic.near, Some((id, Usage::Near)))?;
        }
        Ok(())
    }

    fn add_phrases(&mut self, phrases: &[String], meaning: Option<(TopicId, Usage)>) -> Result<()> {
        for phrase in phrases {
            let words = words(phrase)?;
            if let Some(first) = words.first() {
                self.by_first_stem
                    .entry(first.stem.clone())
                    .or_default()
                    .push(Phrase { words, meaning });
            }
        }
        Ok(())
    }

    pub fn topic(&self, name: &str) -> Option<TopicId> {
        self.topics.iter().position(|topic| topic.name.eq_ignore_ascii_case(name))
    }

    pub fn kind(&self, topic: TopicId) -> Kind {
        self.topics.get(topic).map_or(Kind::Term, |topic| topic.kind)
    }

    /// The sessions and settings in which an offence usually happens.
    pub fn during(&self, topic: TopicId) -> impl Iterator<Item = TopicId> {
        self.topics
            .get(topic)
            .into_iter()
            .flat_map(|topic| &topic.during)
            .filter_map(|name| self.topic(name))
    }

    /// Every phrase that may stand for a topic in a rulebook.
    pub fn phrases(&self, topic: TopicId) -> impl Iterator<Item = &[Word]> {
        let all = self.by_first_stem.values().flatten();
        all.filter(move |phrase| phrase.meaning.is_some_and(|meaning| meaning.0 == topic))
            .map(|phrase| phrase.words.as_slice())
    }

    /// A phrase inside a longer one does not count: "bump drafting" is no "bump".
    pub fn mentions(&self, text: &[Word]) -> Vec<Mention> {
        let mut found = Vec::new();
        for (start, first) in text.iter().enumerate() {
            for phrase in self.by_first_stem.get(&first.stem).into_iter().flatten() {
                let length = text.get(start..).and_then(|rest| matched_length(&phrase.words, rest));
                found.extend(length.map(|length| (phrase, start..start + length)));
            }
        }
        let mentions = found.iter().filter_map(|(phrase, words)| {
            let (topic, usage) = phrase.meaning?;
            let mut overlapping =
                found.iter().filter(|(_, o)| o.start <= words.start && words.end <= o.end);
            let hidden = overlapping.any(|(other, _)| self.hides(other, phrase, topic));
            (!hidden).then(|| Mention { topic, usage, words: words.clone() })
        });
        mentions.collect()
    }

    fn hides(&self, outer: &Phrase, inner: &Phrase, topic: TopicId) -> bool {
        let Some((other, usage)) = outer.meaning else { return true };
        other != topic
            && usage != Usage::Near
            && (self.kind(other) == self.kind(topic)
                || (self.kind(other), self.kind(topic)) == (Kind::Term, Kind::Offence))
            && (usage == Usage::Written
                || inner.meaning != Some((topic, Usage::Written))
                || self.kind(other) == Kind::Term)
            && outer.words.len() > inner.words.len()
            && inner.words.iter().all(|word| outer.words.iter().any(|own| own.stem == word.stem))
    }
}

/// How many words at the start of `text` the phrase spans.
fn matched_length(phrase: &[Word], text: &[Word]) -> Option<usize> {
    let (mut wanted, mut gap) = (phrase, 0);
    for (word, length) in text.iter().take(2 * phrase.len() + MAX_GAP_WORDS).zip(1..) {
        match wanted.split_first()? {
            (next, []) if is_form_of(word, next) => return Some(length),
            (next, rest) if is_form_of(word, next) => wanted = rest,
            _ if length == 1 => return None,
            _ if word.is_light() => {}
            _ if gap < MAX_GAP_WORDS => gap += 1,
            _ => return None,
        }
    }
    None
}

fn is_form_of(word: &Word, wanted: &Word) -> bool {
    let inflected = ["ing", "ed", "s"].iter().any(|ending| wanted.text.ends_with(ending));
    // The stemmer makes "contact" of "contactable".
    let is_able = |word: &Word| word.text.ends_with("able");
    word.stem == wanted.stem
        && is_able(word) == is_able(wanted)
        && (!inflected || wanted.text.ends_with("ss") || word.text == wanted.text)
}
