//! Scoring clauses against a question.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::question::{Bearing, Presence, Question, Subject};
use crate::formats::rules::vocabulary::Kind;
use crate::store::{Result, Rule};

// bm25's constants.
const SATURATION: f64 = 1.2;
const LENGTH_EFFECT: f64 = 0.5;
/// Fixed, so that a clause's score does not hang on the lengths of the other candidates.
const USUAL_WORDS: f64 = 35.0;

/// A word in a clause's own title counts as this many in its text.
const TITLE_TIMES: f64 = 3.0;
const HEADING_TIMES: f64 = 1.0;
/// A heading is shared by many clauses, so it says less about each.
const HEADING_STRENGTH: f64 = 0.8;
/// For a clause that applies only in another setting, such as behind the safety car.
const ELSEWHERE_FACTOR: f64 = 0.65;
/// For a clause that mentions an offence, and neither requires, forbids nor punishes anything.
const DESCRIPTIVE_FACTOR: f64 = 0.75;
/// For each offence that was not asked about: a list of many is less about any one.
const OTHER_OFFENCE_FACTOR: f64 = 0.94;
const MAX_OTHER_OFFENCES: usize = 3;
const CITED_SCORE: f64 = 100.0;

/// The shares of a question's weight that a clause must have, when no offence decides it.
const DIRECT_COVERAGE: f64 = 0.8;
const LOOSE_COVERAGE: f64 = 0.35;
const PLAIN_COVERAGE: f64 = 0.5;
/// What is left of the weight of a word that no clause has.
const UNKNOWN_SHARE: f64 = 0.4;

static PRESCRIBES: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?i-u)\b(?:must|shall|should|may (?:not|only)|cannot|ha(?:ve|s) to|do not|don't|never|no |not (?:be )?(?:allowed|permitted|tolerated)|prohibit|forbid|banned|illegal|responsib|expected|required|penal|warning|disqualif|drive[ -]through)";
    Regex::new(pattern).expect("a valid pattern")
});

#[derive(Clone, Debug)]
pub struct Hit {
    pub rule: Rule,
    /// Higher is better.
    pub score: f64,
    pub fit: Fit,
    /// The line of its text that matches best, from 0.
    pub best_line: usize,
}

/// Whether a clause is about what was asked, as against sharing some words with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    None,
    Loose,
    Direct,
}

struct Candidate {
    rule: Rule,
    /// Its title and headings, which count towards each line.
    context: Vec<Presence>,
    lines: Vec<Bearing>,
    whole: Vec<Presence>,
    offence: Subject,
    /// It applies only in another session or setting.
    elsewhere: bool,
    other_offences: usize,
}

/// `clauses` is how many there could have been: those of the books, up to the most that are fetched.
pub fn rank(question: &Question, rules: Vec<Rule>, clauses: u32) -> Result<Vec<Hit>> {
    let candidates = rules.into_iter().map(|rule| Candidate::read(question, rule));
    let candidates = candidates.collect::<Result<Vec<_>>>()?;
    let weights = question.facets.iter().enumerate().map(|(at, facet)| {
        let having: f64 =
            candidates.iter().filter_map(|c| c.whole.get(at)).map(|p| p.strength).sum();
        // A plain word that no clause has is likely a name or small talk, and must not spoil a fit.
        let weight = if having == 0.0 && question.kind(facet) != Some(Kind::Offence) {
            facet.weight * UNKNOWN_SHARE
        } else {
            facet.weight
        };
        let having = having.max(1.0);
        weight * ((f64::from(clauses) - having + 0.5) / (having + 0.5)).ln_1p()
    });
    let weights: Vec<_> = weights.collect();
    let hits = candidates.into_iter().map(|candidate| candidate.hit(question, &weights));
    let mut hits: Vec<_> = hits.filter(|hit| hit.score > 0.0).collect();
    fn place(Hit { rule, .. }: &Hit) -> (&str, u32, &str) {
        (&rule.rulebook, rule.position, &rule.id)
    }
    hits.sort_by(|a, b| b.score.total_cmp(&a.score).then_with(|| place(a).cmp(&place(b))));
    Ok(hits)
}

impl Candidate {
    fn read(question: &Question, rule: Rule) -> Result<Self> {
        let clause = &rule.clause;
        let inherited = clause.headings.last().is_some_and(|last| last.ends_with(&clause.title));
        let title = question.bearing(if inherited { "" } else { &clause.title })?;
        let mut headings = question.bearing(&clause.headings.join(". "))?;
        headings.facets.iter_mut().for_each(|presence| presence.strength *= HEADING_STRENGTH);
        let mut context = vec![Presence::default(); question.facets.len()];
        add(&mut context, &title, TITLE_TIMES);
        add(&mut context, &headings, HEADING_TIMES);

        let lines =
            clause.text.lines().map(|line| question.bearing(line)).collect::<Result<Vec<_>>>()?;
        let mut whole = context.clone();
        lines.iter().for_each(|line| add(&mut whole, line, 1.0));
        let offence = lines
            .iter()
            .map(|line| line.offence)
            .fold(title.offence.max(headings.offence), Ord::max);
        let is_other = |subject: fn(&Bearing) -> Subject| {
            let frame = [&title, &headings].into_iter().chain(lines.first()).map(subject).max();
            frame == Some(Subject::Other)
                && lines.iter().all(|line| subject(line) != Subject::Asked)
        };
        // Under "Formation laps", even a rule on the pit lane is about formation laps.
        let elsewhere = title.setting.max(headings.setting) == Subject::Other
            || is_other(|text| text.session)
            || is_other(|text| text.setting);
        let other_offences =
            lines.iter().flat_map(|line| &line.other_offences).collect::<BTreeSet<_>>().len();
        Ok(Self { rule, context, lines, whole, offence, elsewhere, other_offences })
    }

    /// What the kind of clause says of its chances, apart from its words.
    fn prior(&self, question: &Question) -> f64 {
        let place = if self.elsewhere { ELSEWHERE_FACTOR } else { 1.0 };
        if !question.names_offence() {
            return place;
        }
        let force =
            if PRESCRIBES.is_match(&self.rule.clause.text) { 1.0 } else { DESCRIPTIVE_FACTOR };
        place
            * force
            * OTHER_OFFENCE_FACTOR.powi(self.other_offences.min(MAX_OTHER_OFFENCES) as i32)
    }

    /// Half for the whole clause and half for its best line, so that a long clause neither wins
    /// on scattered words nor loses for its length.
    fn hit(self, question: &Question, weights: &[f64]) -> Hit {
        let line_scores = self.lines.iter().map(|line| {
            let mut presences = self.context.clone();
            add(&mut presences, line, 1.0);
            bm25(weights, &presences, line.length)
        });
        let best = line_scores.enumerate().min_by(|a, b| b.1.total_cmp(&a.1)).unwrap_or_default();
        let length = self.lines.iter().map(|line| line.length).sum();
        let mut score = best.1.midpoint(bm25(weights, &self.whole, length)) * self.prior(question);
        let mut fit = self.fit(question, weights);
        let number = self.rule.clause.number.to_lowercase();
        let is_cited = |cited: &String| {
            number
                .strip_prefix(cited)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', ' ']))
        };
        if question.cited.iter().any(is_cited) {
            score += CITED_SCORE * if question.cited.contains(&number) { 2.0 } else { 1.0 };
            fit = Fit::Direct;
        }
        Hit { rule: self.rule, score, fit, best_line: best.0 }
    }

    fn fit(&self, question: &Question, weights: &[f64]) -> Fit {
        let facets = || {
            question
                .facets
                .iter()
                .zip(weights)
                .zip(&self.whole)
                .filter(|((facet, _), _)| facet.is_telling())
        };
        let asked: f64 = facets().map(|((_, weight), _)| weight).sum();
        let coverage =
            facets().map(|((_, weight), own)| weight * own.strength).sum::<f64>() / asked;
        let present = facets().filter(|(_, own)| own.strength > 0.0);
        let present: Vec<_> = present.map(|((facet, _), _)| question.kind(facet)).collect();
        let only_where =
            present.iter().all(|kind| matches!(kind, Some(Kind::Session | Kind::Setting)));
        // A few plain words in common are chance.
        let more_than_chance = present.iter().any(Option::is_some)
            || (present.len() > 1 && coverage >= PLAIN_COVERAGE);
        if self.offence == Subject::Asked {
            if self.elsewhere { Fit::Loose } else { Fit::Direct }
        } else if present.contains(&Some(Kind::Offence)) {
            Fit::Loose
        } else if question.names_offence() {
            if coverage >= LOOSE_COVERAGE && present.len() > 1 && !only_where {
                Fit::Loose
            } else {
                Fit::None
            }
        } else if coverage >= DIRECT_COVERAGE {
            if only_where || self.elsewhere { Fit::Loose } else { Fit::Direct }
        } else if coverage >= LOOSE_COVERAGE && more_than_chance {
            Fit::Loose
        } else {
            Fit::None
        }
    }
}

fn add(presences: &mut [Presence], text: &Bearing, times: f64) {
    presences.iter_mut().zip(&text.facets).for_each(|(sum, more)| sum.add(*more, times));
}

fn bm25(weights: &[f64], presences: &[Presence], length: usize) -> f64 {
    let damping = SATURATION * (1.0 - LENGTH_EFFECT + LENGTH_EFFECT * length as f64 / USUAL_WORDS);
    let term = |(weight, p): (&f64, &Presence)| {
        weight * p.strength * p.count * (SATURATION + 1.0) / (p.count + damping)
    };
    weights.iter().zip(presences).map(term).sum()
}
