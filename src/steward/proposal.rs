//! The proposal, from the readings of the clauses that fit.

use schemars::JsonSchema;
use serde::Serialize;

use super::Reading;
use crate::search::rules::{Fit, Hit};

/// A clause of the same book with this share of the best score may as well be the one that applies.
const RIVAL_SHARE: f64 = 0.7;
/// The same for another book's best clause. Books word one rule very differently.
const OTHER_BOOK_SHARE: f64 = 0.5;
const MAX_QUOTES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Penalty,
    Review,
    NoBasis,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Proposal {
    /// `penalty`: the best clause names a specific one, which applies if the stewards find a
    /// breach. `review`: it is for the stewards to choose. `no_basis`: no clause fits.
    pub action: Action,
    /// In the rulebook's own words. Only with the action `penalty`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub penalty: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rulebook: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clause: Option<String>,
    pub reason: String,
}

impl Proposal {
    pub fn add_caveat(&mut self, caveat: &str) {
        if self.action != Action::NoBasis {
            self.reason = format!("{} {caveat}", self.reason);
        }
    }

    pub fn leave_to_stewards(&mut self, why: &str) {
        if self.action != Action::NoBasis {
            (self.action, self.penalty) = (Action::Review, None);
            self.reason = format!("{why} {}", self.reason);
        }
    }

    pub fn no_basis(reason: &str) -> Self {
        Self {
            action: Action::NoBasis,
            penalty: None,
            rulebook: None,
            clause: None,
            reason: reason.into(),
        }
    }
}

/// `fitting` is best first.
pub fn propose(fitting: &[(&Hit, Reading)]) -> Proposal {
    let Some(((best, reading), others)) = fitting.split_first() else {
        return Proposal::no_basis(
            "No clause fits this. That does not show it to be allowed: try other words, or search_corpus.",
        );
    };
    let name = cite(best);
    let (penalty, reason) = match (reading, dissent(best, reading, others)) {
        (_, Some((other, its))) => {
            let what = if other.rule.file == best.rule.file {
                "Two clauses fit about as well"
            } else {
                "The rulebooks disagree"
            };
            (
                None,
                format!(
                    "{what}: {name} {}, while {} {}. The stewards decide which applies.",
                    gist(reading),
                    cite(other),
                    gist(its)
                ),
            )
        }
        _ if best.fit < Fit::Direct => (
            None,
            format!(
                "No clause speaks of exactly this. The closest is {name}, and the stewards decide whether it applies."
            ),
        ),
        (Reading::Penalty { penalty, sentence }, _) => (
            Some((*penalty).into()),
            format!("If the stewards find a breach, {name} sets the penalty: “{sentence}”"),
        ),
        (Reading::Choice(sentences), _) => {
            let quotes: Vec<_> =
                sentences.iter().take(MAX_QUOTES).map(|s| format!("“{s}”")).collect();
            (
                None,
                format!(
                    "This is for the stewards, as {name} has no one penalty that surely applies to this case: {}",
                    quotes.join(" ")
                ),
            )
        }
        (Reading::Silent, _) => {
            (None, format!("This is for the stewards, as {name} fits best and names no penalty."))
        }
    };
    Proposal {
        action: if penalty.is_some() { Action::Penalty } else { Action::Review },
        penalty,
        rulebook: Some(best.rule.rulebook.clone()),
        clause: Some(best.rule.clause.number.clone()),
        reason,
    }
}

/// A clause that fits about as well as the best, and leads to another outcome.
fn dissent<'s, 'a>(
    best: &Hit,
    reading: &Reading,
    others: &'s [(&'a Hit, Reading<'a>)],
) -> Option<&'s (&'a Hit, Reading<'a>)> {
    let mut books = vec![best.rule.file];
    others.iter().find(|(other, its)| {
        let differs = its.penalty().map(essence) != reading.penalty().map(essence);
        let counts = if books.contains(&other.rule.file) {
            let both_specific = its.penalty().and(reading.penalty()).is_some();
            other.rule.file == best.rule.file
                && both_specific
                && other.score >= RIVAL_SHARE * best.score
        } else {
            books.push(other.rule.file);
            other.score >= OTHER_BOOK_SHARE * best.score
        };
        differs && counts && other.fit == Fit::Direct && best.fit == Fit::Direct
    })
}

/// What is left of a penalty's words when their spelling is set aside.
fn essence(penalty: &str) -> String {
    let counts = |c: &char| c.is_alphanumeric() || *c == '.';
    let letters: String = penalty.to_lowercase().chars().filter(counts).collect();
    let plain = [
        ("penalty", ""),
        ("time", ""),
        ("seconds", "s"),
        ("second", "s"),
        ("sec", "s"),
        ("and", ""),
    ];
    plain.iter().fold(letters, |letters, (long, short)| letters.replace(long, short))
}

fn gist(reading: &Reading) -> String {
    reading
        .penalty()
        .map_or("leaves it to the stewards".into(), |penalty| format!("says “{penalty}”"))
}

fn cite(hit: &Hit) -> String {
    format!("clause {} of {}", hit.rule.clause.number, hit.rule.rulebook)
}
