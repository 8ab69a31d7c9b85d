//! What one clause says should happen in the case that was asked about.

use std::sync::LazyLock;

use regex::Regex;

use super::penalties::{self, Sanction};
use super::references::{Reference, references};
use crate::search::rules::{Bearing, Subject};
use crate::store::Rule;

/// A sentence this short states no condition of its own: "Penalty: 5 seconds."
const BARE_SENTENCE_WORDS: usize = 9;
/// A sentence with this share of the best one's overlap is as likely to be the one that applies.
const RIVAL_SHARE: f64 = 0.8;

static SENTENCE_END: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[.!?] \p{Lu}").expect("a valid pattern"));
/// The sentence is about breaking the rule before it.
static REFERS_BACK: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?i)\b(?:do(?:es|ing)? so|th(?:is|ese) (?:rules?|articles?|clauses?|will|is|results?|carries)|the (?:above|limit|penalty)|offen(?:ders?|[cs]es?|ding)|breach|violat|infring|infraction|to comply|at[ -]fault|responsible|otherwise)|^\W*penalty";
    Regex::new(pattern).expect("a valid pattern")
});

#[derive(Clone, Debug, PartialEq)]
pub enum Reading<'a> {
    /// `sentence` imposes `penalty`, whose words are in it or in the clause that it refers to.
    Penalty { penalty: &'a str, sentence: &'a str },
    /// These sentences leave the penalty open, or give several.
    Choice(Vec<&'a str>),
    /// It speaks of no penalty.
    Silent,
}

struct Sentence<'a> {
    text: &'a str,
    bearing: Bearing,
}

impl Sentence<'_> {
    /// It also hangs on an offence that nobody alleged. "An unsafe rejoin that causes contact" is
    /// not about all contact, and a row under the title "Contact" is about nothing else.
    fn needs_more(&self, title: Subject) -> bool {
        let lists = [" or ", ", ", "/"].iter().any(|joint| self.text.contains(joint));
        (self.bearing.names_other_offence() && !lists)
            || (title == Subject::Other && self.text.contains(" | "))
    }
}

impl<'a> Reading<'a> {
    /// `referred` holds the clauses that `rule` refers to, and `bearing` weighs a text against
    /// the question.
    pub fn of<E>(
        rule: &'a Rule,
        referred: &'a [Rule],
        bearing: impl Fn(&str) -> Result<Bearing, E>,
    ) -> Result<Self, E> {
        let weigh = |text| Ok(Sentence { text, bearing: bearing(text)? });
        let all = rule
            .clause
            .text
            .lines()
            .flat_map(sentences)
            .map(weigh)
            .collect::<Result<Vec<_>, E>>()?;
        let title = bearing(&rule.clause.title)?.offence;
        let applying = applying(&all, title == Subject::Asked).into_iter();
        let mut stated: Vec<_> =
            applying.filter_map(|s| Some((s, sanction(s.text, referred)?))).collect();

        // A sentence for the very case that was asked about displaces a general one.
        for subject in [|s: &Sentence| s.bearing.session, |s: &Sentence| s.bearing.setting] {
            if stated.iter().any(|(s, _)| subject(s) == Subject::Asked) {
                stated.retain(|(s, sanction)| {
                    subject(s) == Subject::Asked || *sanction == Sanction::Offers
                });
            }
        }
        if stated.iter().any(|(_, sanction)| *sanction != Sanction::Unspecific) {
            stated.retain(|(_, sanction)| *sanction != Sanction::Unspecific);
        }
        // Only sentences that state their own case can be told apart by it.
        let best = stated.iter().map(|(s, _)| s.bearing.overlap).fold(0.0, f64::max);
        stated.retain(|(s, _)| {
            s.bearing.offence != Subject::Asked || s.bearing.overlap >= RIVAL_SHARE * best
        });
        Ok(match stated.as_slice() {
            [] => {
                let others: Vec<_> = all
                    .iter()
                    .map(|s| s.text)
                    .filter(|s| sanction(s, referred).is_some())
                    .collect();
                if others.is_empty() { Self::Silent } else { Self::Choice(others) }
            }
            [(first, Sanction::Imposes(penalty)), rest @ ..]
                if rest.iter().all(|(_, other)| *other == Sanction::Imposes(penalty))
                    && !first.needs_more(title) =>
            {
                Self::Penalty { penalty, sentence: first.text }
            }
            several => Self::Choice(several.iter().map(|(sentence, _)| sentence.text).collect()),
        })
    }

    pub fn penalty(&self) -> Option<&'a str> {
        if let Self::Penalty { penalty, .. } = self { Some(penalty) } else { None }
    }
}

/// The sentences about the case asked. One clause may cover several offences and sessions.
fn applying<'s, 'a>(all: &'s [Sentence<'a>], titled: bool) -> Vec<&'s Sentence<'a>> {
    let best = all.iter().map(|sentence| sentence.bearing.overlap).fold(0.0, f64::max);
    let asked = all.iter().any(|sentence| sentence.bearing.offence == Subject::Asked);
    let mut on_subject = titled;
    let applying = all.iter().filter(|Sentence { text, bearing }| {
        let leans = text.split(' ').count() <= BARE_SENTENCE_WORDS || REFERS_BACK.is_match(text);
        let applies = match bearing.offence {
            Subject::Asked => true,
            Subject::Other if asked || titled => false,
            _ => titled || (leans && on_subject) || (!asked && bearing.overlap >= best),
        };
        on_subject = applies || (on_subject && bearing.offence == Subject::None);
        let elsewhere = [bearing.session, bearing.setting].contains(&Subject::Other);
        applies && !elsewhere && !bearing.only_if_repeated
    });
    applying.collect()
}

/// A sentence's own sanction, or the one that it imposes by reference.
fn sanction<'a>(sentence: &'a str, referred: &'a [Rule]) -> Option<Sanction<'a>> {
    let own = penalties::sanction(sentence)?;
    let texts: Vec<_> =
        references(sentence).into_iter().filter_map(|r| text_of(r, referred)).collect();
    Some(match texts.as_slice() {
        _ if own != Sanction::Unspecific => own,
        [only] if !penalties::is_inexact(sentence) && !penalties::is_inexact(only) => {
            penalties::only_penalty(only).map_or(Sanction::Offers, Sanction::Imposes)
        }
        texts if texts.iter().any(|text| penalties::count_kinds(text) > 0) => Sanction::Offers,
        _ => own,
    })
}

/// The whole clause, or the first sentence of the item that is meant.
fn text_of<'a>(reference: Reference, referred: &'a [Rule]) -> Option<&'a str> {
    let numbered = |number: &str| {
        referred
            .iter()
            .find(|rule| rule.clause.number == number)
            .map(|rule| rule.clause.text.as_str())
    };
    let Some(item) = reference.item else { return numbered(reference.number) };
    numbered(&format!("{}.{item}", reference.number)).or_else(|| {
        let mut lines = numbered(reference.number)?.lines();
        let line = lines.find_map(|line| {
            line.trim_start_matches([' ', '(']).strip_prefix(item)?.strip_prefix(") ")
        })?;
        sentences(line).next()
    })
}

fn sentences(line: &str) -> impl Iterator<Item = &str> {
    // A table's row is one statement, and the stop after an item's marker ends nothing.
    let ends = SENTENCE_END
        .find_iter(line)
        .map(|end| end.start() + 1)
        .filter(move |&end| end > 4 && !line.contains(" | "));
    let mut start = 0;
    ends.chain([line.len()])
        .filter_map(move |end| line.get(std::mem::replace(&mut start, end)..end))
        .map(str::trim)
}

/// How well a clause serves as the sanction for a case: `None` if it does not, else higher is
/// better. A line that gives a penalty for the offence itself comes before a general scale.
pub fn sanction_rank<E>(
    rule: &Rule,
    bearing: impl Fn(&str) -> Result<Bearing, E>,
) -> Result<Option<(bool, bool, usize)>, E> {
    let clause = &rule.clause;
    let kinds = penalties::count_kinds(&clause.text);
    let headed = penalties::speaks_of_penalties(&clause.title);
    let for_offence = headed && kinds > 0 && bearing(&clause.text)?.offence == Subject::Asked;
    Ok((for_offence || penalties::is_scale(&clause.text)).then_some((for_offence, headed, kinds)))
}
