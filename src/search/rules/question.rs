//! What a question asks about: its topics and its words, without its noise.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::vocabulary::{TopicId, Usage, Vocabulary};
use super::words::{Word, words};
use crate::formats::rules::vocabulary::Kind;
use crate::search::Query;
use crate::store::{Result, Snapshot};

/// The rest of a longer question is not read.
const MAX_CHARS: usize = 2000;

// What each kind of facet weighs, against a plain word's 1.
const OFFENCE_WEIGHT: f64 = 2.0;
const TOPIC_WEIGHT: f64 = 1.2;
/// Of a word that already counts as part of a topic.
const SPENT_WEIGHT: f64 = 0.4;
const WEAK_WEIGHT: f64 = 0.2;

/// `#44`, `car 5`.
static CAR: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)\b(?:cars?|number|no\.)[ #-]*[0-9]+\b|#[0-9]+").expect("a valid pattern")
});
/// `turn 1`, `T1`, `lap 12`, `P3`.
static PLACE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?i-u)\b(?:turns?|corner|(?:on )?lap)[ #-]*[0-9]+[a-z]?\b|\b[tp][0-9]{1,2}\b";
    Regex::new(pattern).expect("a valid pattern")
});
/// A clause's number, named as one or standing alone. Any other may be a time or a gap.
static CITATION: LazyLock<Regex> = LazyLock::new(|| {
    let number = r"([a-z]?[0-9]+(?:\.[0-9a-z]+)*)";
    let pattern = format!(
        r"(?i)(?:\b(?:rule|article|art\.|clause|section)|§)\s*{number}|^\W*{number}\W*$|\b([0-9]+(?:\.[0-9a-z]+){{2,}})"
    );
    Regex::new(&pattern).expect("a valid pattern")
});

/// One thing that a clause can match.
pub struct Facet {
    pub sought: Sought,
    pub weight: f64,
}

#[derive(PartialEq)]
pub enum Sought {
    Topic(TopicId),
    /// A word or a phrase, and whether its last word is only the start of one.
    Words(Vec<Word>, bool),
}

pub struct Question {
    vocabulary: Cow<'static, Vocabulary>,
    pub(super) facets: Vec<Facet>,
    /// Clause numbers, in lower case.
    pub(super) cited: Vec<String>,
    /// The sessions and settings that go without saying.
    assumed: Vec<TopicId>,
    /// Every offence that it names, it denies: "he was not speeding".
    pub is_denial: bool,
}

/// How a piece of a rulebook bears on a question.
#[derive(Clone, Debug, Default)]
pub struct Bearing {
    /// For each facet, how surely and how often the text has it.
    pub(super) facets: Vec<Presence>,
    pub(super) length: usize,
    /// The weight of the facets that it has.
    pub overlap: f64,
    pub offence: Subject,
    pub session: Subject,
    pub setting: Subject,
    pub(super) other_offences: BTreeSet<TopicId>,
    /// It is about doing a thing again, and the question is not.
    pub only_if_repeated: bool,
}

/// Which offence, or which setting, a text is about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    #[default]
    None,
    Other,
    /// The question did not say, and this is the usual one.
    Assumed,
    Asked,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Presence {
    /// From 0 to 1.
    pub strength: f64,
    pub count: f64,
}

impl Bearing {
    pub fn names_other_offence(&self) -> bool {
        !self.other_offences.is_empty()
    }
}

impl Presence {
    pub fn add(&mut self, other: Self, times: f64) {
        self.strength = self.strength.max(other.strength);
        self.count += other.count * times;
    }

    fn once(strength: f64) -> Self {
        Self { strength, count: 1.0 }
    }
}

impl Question {
    pub fn parse(db: &Snapshot, text: &str) -> Result<Self> {
        let text: String = text.chars().take(MAX_CHARS).collect();
        let cited =
            CITATION.captures_iter(&text).filter_map(|found| found.iter().skip(1).flatten().next());
        let cited = cited.map(|number| number.as_str().to_lowercase()).collect();
        let mut question = Self {
            vocabulary: Vocabulary::load(db)?,
            facets: Vec::new(),
            cited,
            assumed: Vec::new(),
            is_denial: false,
        };
        let text = CAR.replace_all(&PLACE.replace_all(&text, " "), " him ").into_owned();
        let all = words(&text)?;
        let (mut spent, mut offences) = (Vec::new(), Vec::new());
        for mention in question.vocabulary.mentions(&all) {
            if mention.usage != Usage::Near {
                let offence = question.vocabulary.kind(mention.topic) == Kind::Offence;
                question.add(
                    Sought::Topic(mention.topic),
                    if offence { OFFENCE_WEIGHT } else { TOPIC_WEIGHT },
                );
                offences.extend(offence.then(|| mention.words.clone()));
                spent.extend(all.get(mention.words).unwrap_or_default());
            }
        }
        question.is_denial = denies_all(&all, &offences);
        for term in Query::parse(&text)?.terms {
            let words = words(&term.text)?;
            let weight = match words.as_slice() {
                [] => continue,
                [word] if word.is_stop_word() && !term.prefix => continue,
                [word] if word.is_weak() => WEAK_WEIGHT,
                words if words.iter().all(|word| spent.contains(&word)) => SPENT_WEIGHT,
                _ => 1.0,
            };
            // A run of a script without spaces is many words, and each pair is likely to be one.
            let piece = if term.text.is_ascii() { words.len() } else { words.len().min(2) };
            for words in words.windows(piece) {
                question.add(Sought::Words(words.into(), term.prefix), weight);
            }
        }
        question.assumed = question.assumptions();
        Ok(question)
    }

    /// Pit lane speeding happens in the pit lane, and unless told otherwise, in the race.
    fn assumptions(&self) -> Vec<TopicId> {
        let topics = || self.facets.iter().filter_map(Facet::topic);
        let named: Vec<_> = topics().map(|topic| self.vocabulary.kind(topic)).collect();
        let usual = topics().flat_map(|topic| self.vocabulary.during(topic));
        let usual = usual.chain(self.vocabulary.topic("race"));
        usual.filter(|&topic| !named.contains(&self.vocabulary.kind(topic))).collect()
    }

    fn add(&mut self, sought: Sought, weight: f64) {
        if self.facets.iter().all(|facet| facet.sought != sought) {
            self.facets.push(Facet { sought, weight });
        }
    }

    pub fn names_offence(&self) -> bool {
        self.facets.iter().any(|facet| self.kind(facet) == Some(Kind::Offence))
    }

    /// `None` for plain words.
    pub(super) fn kind(&self, facet: &Facet) -> Option<Kind> {
        facet.topic().map(|topic| self.vocabulary.kind(topic))
    }

    /// An FTS5 query for every clause that may have a facet. `None` if there is nothing to ask.
    pub(super) fn expression(&self) -> Option<String> {
        let quoted = |words: &[Word]| {
            words.iter().map(|word| format!("\"{}\"", word.text)).collect::<Vec<_>>().join(" ")
        };
        let mut any: BTreeSet<_> =
            self.cited.iter().map(|number| format!("clause:\"{number}\"")).collect();
        for facet in &self.facets {
            match &facet.sought {
                Sought::Topic(topic) => {
                    any.extend(
                        self.vocabulary
                            .phrases(*topic)
                            .map(|words| format!("NEAR({}, 6)", quoted(words))),
                    );
                }
                // The index has stems, so "overtaki*" must ask for less to find "overtak".
                Sought::Words(words, true) => any.extend(words.last().map(|last| {
                    let letters = last.text.chars().count();
                    let start: String =
                        last.text.chars().take(letters.saturating_sub(4).max(3)).collect();
                    format!("\"{start}\"*")
                })),
                Sought::Words(words, false) => drop(any.insert(format!("({})", quoted(words)))),
            }
        }
        (!any.is_empty()).then(|| any.into_iter().collect::<Vec<_>>().join(" OR "))
    }

    pub fn bearing(&self, text: &str) -> Result<Bearing> {
        let words = words(text)?;
        let mut bearing = Bearing {
            facets: self.facets.iter().map(|facet| facet.words_in(&words)).collect(),
            length: words.len(),
            ..Bearing::default()
        };
        for mention in self.vocabulary.mentions(&words) {
            let asked =
                self.facets.iter().position(|facet| facet.sought == Sought::Topic(mention.topic));
            if let Some(presence) = asked.and_then(|at| bearing.facets.get_mut(at)) {
                presence.add(Presence::once(strength(mention.usage)), 1.0);
            }
            let subject = match (asked, mention.usage) {
                (Some(_), Usage::Written | Usage::Heard) => Subject::Asked,
                (None, Usage::Written) if self.assumed.contains(&mention.topic) => Subject::Assumed,
                (None, Usage::Written) => Subject::Other,
                _ => Subject::None,
            };
            match self.vocabulary.kind(mention.topic) {
                Kind::Offence => bearing.offence = bearing.offence.max(subject),
                Kind::Session => bearing.session = bearing.session.max(subject),
                Kind::Setting => bearing.setting = bearing.setting.max(subject),
                Kind::Term => {}
            }
            if subject == Subject::Other {
                bearing.only_if_repeated |=
                    self.vocabulary.topic("repeat offence") == Some(mention.topic);
                let offence = self.vocabulary.kind(mention.topic) == Kind::Offence;
                bearing.other_offences.extend(offence.then_some(mention.topic));
            }
        }
        let weighed = self.facets.iter().zip(&bearing.facets);
        bearing.overlap = weighed.map(|(facet, presence)| facet.weight * presence.strength).sum();
        Ok(bearing)
    }
}

impl Facet {
    fn topic(&self) -> Option<TopicId> {
        if let Sought::Topic(topic) = self.sought { Some(topic) } else { None }
    }

    fn words_in(&self, text: &[Word]) -> Presence {
        let Sought::Words(wanted, prefix) = &self.sought else { return Presence::default() };
        let matches = |run: &&[Word]| {
            run.iter().zip(wanted).enumerate().all(|(at, (word, own))| {
                word.stem == own.stem
                    || (*prefix && at + 1 == wanted.len() && word.text.starts_with(&own.text))
            })
        };
        let count = text.windows(wanted.len().max(1)).filter(matches).count();
        Presence { strength: count.min(1) as f64, count: count as f64 }
    }

    /// It says something of its own about what is asked.
    pub(super) fn is_telling(&self) -> bool {
        self.weight > SPENT_WEIGHT
    }
}

/// Whether there are offences, and a denial stands just before each. One that is part of an
/// offence, as in "did not serve the penalty", denies nothing.
fn denies_all(words: &[Word], offences: &[Range<usize>]) -> bool {
    let is_denied = |offence: &Range<usize>| {
        let before = offence.start.checked_sub(1);
        before.is_some_and(|at| {
            words[at].is_denial() && !offences.iter().any(|other| other.contains(&at))
        })
    };
    !offences.is_empty() && offences.iter().all(is_denied)
}

/// How surely a phrase in a rulebook means its topic.
fn strength(usage: Usage) -> f64 {
    match usage {
        Usage::Written => 1.0,
        Usage::Heard => 0.5,
        Usage::Near => 0.4,
    }
}
