//! `propose_penalty`.

mod evidence;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::catalog::{Context, Tool, ToolError};
use crate::search::rules::{self, Fit, Hit, Question, Subject};
use crate::steward::{self, Incident, Proposal, Reading};
use crate::store::{self, Rule, Snapshot};
use evidence::Evidence;

const MAX_CLAUSES: usize = 5;
const MAX_SANCTIONS: usize = 3;
/// Of the general scales, as against the clauses that the best one refers to.
const MAX_SCALES: usize = 2;
/// A clause with less than this share of the best score is not worth a steward's time.
const MIN_SCORE_SHARE: f64 = 0.3;
const MAX_SANCTION_CANDIDATES: u32 = 60;
const MAX_REFERENCES: usize = 20;
const MAX_BOOKS_NAMED: usize = 20;

pub struct ProposePenalty;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// A race event, from summarize_recent_events, get_car or search_corpus.
    pub event_id: Option<String>,
    /// What happened, in anyone's words: "he dive-bombed me under yellow".
    pub description: Option<String>,
    /// A rulebook, or a folder of them. The default is the `default_rulebook` setting, else all.
    pub rulebook: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    pub evidence: Evidence,
    /// The clauses on the conduct in question, best first.
    pub clauses: Vec<Citation>,
    /// The clauses that set out penalties: those that the best clause refers to, then its book's scale.
    pub sanctions: Vec<Citation>,
    pub proposal: Proposal,
}

#[derive(Serialize, JsonSchema)]
pub struct Citation {
    pub rulebook: String,
    pub clause: String,
    pub title: String,
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<u32>,
}

impl From<Rule> for Citation {
    fn from(Rule { rulebook, clause, .. }: Rule) -> Self {
        Self {
            rulebook,
            clause: clause.number,
            title: clause.title,
            text: clause.text,
            page: clause.page,
        }
    }
}

impl Tool for ProposePenalty {
    const NAME: &str = "propose_penalty";
    const DESCRIPTION: &str = "Answer \"is that a penalty?\" from the league's own rulebook. \
        Give an event_id, a description, or both. It returns what the data shows, the clauses that \
        fit and a proposal, which names a penalty only when the rulebook does. It does not decide \
        who was at fault: say what the rule is, and that the stewards decide.";
    const CATEGORY: &str = "rules";
    const TAGS: &[&str] = &["stewarding", "events"];
    type Input = Input;
    type Output = Output;

    fn run(context: &Context, input: Input) -> Result<Output, ToolError> {
        if input.event_id.is_none() && input.description.is_none() {
            return Err(ToolError::Validation("give an event_id, a description or both".into()));
        }
        let db = context.db;
        let (mut evidence, observed) = match input.event_id.as_deref() {
            Some(id) => Evidence::of_event(context, id)
                .map(|(evidence, event, session)| (evidence, Some((event, session))))?,
            None => Default::default(),
        };
        let incident = observed.as_ref().map(|(event, session)| Incident {
            event,
            session_type: session.session_type.as_deref(),
        });
        let books =
            rulebooks(db, input.rulebook.as_ref().or(context.config.default_rulebook.as_ref()))?;
        let mut output = match question(db, input.description.as_deref(), incident.as_ref())? {
            _ if books.is_empty() => {
                Output::no_basis("There is no rulebook. Put one in the rules folder.")
            }
            None => Output::no_basis(
                "Nothing in the data on this event is a matter for the rules. Add a description of what was seen.",
            ),
            Some((question, alleged)) => {
                let mut output = judge(db, &question, &books)?;
                if question.is_denial {
                    output.proposal.leave_to_stewards("The description denies it.");
                }
                incident.inspect(|incident| incident.qualify(&mut output.proposal, alleged));
                output
            }
        };
        evidence.description = input.description;
        output.evidence = evidence;
        Ok(output)
    }
}

impl Output {
    fn no_basis(reason: &str) -> Self {
        Self {
            evidence: Evidence::default(),
            clauses: Vec::new(),
            sanctions: Vec::new(),
            proposal: Proposal::no_basis(reason),
        }
    }
}

/// What to ask the rulebooks, and whether the description names an offence. If it does, it comes
/// before the event's own reading, since a person sees more than the data does.
fn question(
    db: &Snapshot,
    description: Option<&str>,
    incident: Option<&Incident>,
) -> store::Result<Option<(Question, bool)>> {
    let said = description.unwrap_or_default();
    let Some(incident) = incident else { return Ok(Some((Question::parse(db, said)?, true))) };
    let said = format!("{}. {}", incident.setting(), incident.without_names(said));
    let question = Question::parse(db, &said)?;
    Ok(match incident.conduct() {
        _ if question.names_offence() => Some((question, true)),
        Some(conduct) => Some((Question::parse(db, &format!("{conduct}. {said}"))?, false)),
        None => description.map(|_| (question, true)),
    })
}

/// The book of that name, else the books in the folder of that name.
fn rulebooks(db: &Snapshot, name: Option<&String>) -> Result<Vec<String>, ToolError> {
    let all = db.rulebooks()?;
    let Some(name) = name.filter(|_| !all.is_empty()) else { return Ok(all) };
    let wanted = name.trim_matches('/').to_lowercase();
    let stem = wanted.rsplit_once('.').map(|(stem, _extension)| stem);
    let ways: [&dyn Fn(&str) -> bool; 3] = [
        &|book| book == wanted,
        &|book| book.strip_prefix(&wanted).is_some_and(|rest| rest.starts_with('/')),
        &|book| Some(book) == stem && wanted.ends_with(char::is_alphabetic),
    ];
    let named = |way: &dyn Fn(&str) -> bool| {
        all.iter().filter(|book| way(&book.to_lowercase())).cloned().collect::<Vec<_>>()
    };
    ways.into_iter().map(named).find(|books| !books.is_empty()).ok_or_else(|| {
        let known = all.get(..MAX_BOOKS_NAMED).unwrap_or(&all).join(", ");
        ToolError::NotFound(format!(
            "no rulebook or folder is named {name:.100}; there are {known}"
        ))
    })
}

fn judge(db: &Snapshot, question: &Question, books: &[String]) -> store::Result<Output> {
    let hits = conduct_clauses(db, question, books)?;
    let referred =
        hits.iter().map(|hit| referred(db, &hit.rule)).collect::<store::Result<Vec<_>>>()?;
    let readings = hits.iter().zip(&referred).map(|(hit, referred)| {
        Ok((hit, Reading::of(&hit.rule, referred, |text| question.bearing(text))?))
    });
    let proposal = steward::propose(&readings.collect::<store::Result<Vec<_>>>()?);
    let sanctions = match hits.first().zip(referred.into_iter().next()) {
        Some((best, referred)) => sanctions(db, question, &best.rule, referred)?,
        None => Vec::new(),
    };
    let clauses = hits.into_iter().take(MAX_CLAUSES).map(|hit| hit.rule.into()).collect();
    Ok(Output { evidence: Evidence::default(), clauses, sanctions, proposal })
}

/// The clauses that fit, best first, without the scales of penalties that only share its words.
fn conduct_clauses(
    db: &Snapshot,
    question: &Question,
    books: &[String],
) -> store::Result<Vec<Hit>> {
    let mut hits = Vec::new();
    let mut least = 0.0;
    for hit in rules::search(db, question, books)?.into_iter().filter(|hit| hit.fit > Fit::None) {
        let text = &hit.rule.clause.text;
        if hit.score < least {
            break;
        }
        if !(question.names_offence() && steward::is_scale(text))
            || question.bearing(text)?.offence == Subject::Asked
        {
            least = f64::max(least, hit.score * MIN_SCORE_SHARE);
            hits.push(hit);
        }
    }
    Ok(hits)
}

fn referred(db: &Snapshot, rule: &Rule) -> store::Result<Vec<Rule>> {
    let mut referred = Vec::new();
    for reference in steward::references(&rule.clause.text).into_iter().take(MAX_REFERENCES) {
        let item = reference.item.map(|item| format!("{}.{item}", reference.number));
        for number in item.as_deref().into_iter().chain([reference.number]) {
            referred.extend(
                db.rule_beside(rule, number)?
                    .filter(|other| other != rule && !referred.contains(other)),
            );
        }
    }
    Ok(referred)
}

fn sanctions(
    db: &Snapshot,
    question: &Question,
    best: &Rule,
    mut referred: Vec<Rule>,
) -> store::Result<Vec<Citation>> {
    let penal_lines = best.clause.text.lines().filter(|line| steward::is_penal(line));
    let cited: Vec<_> = penal_lines.flat_map(steward::references).collect();
    referred.retain(|Rule { clause, .. }| {
        let is_cited = cited.iter().any(|reference| clause.number.starts_with(reference.number));
        steward::is_scale(&clause.text) || (is_cited && steward::is_penal(&clause.text))
    });
    let book = std::slice::from_ref(&best.rulebook);
    let mut scales = Vec::new();
    let candidates = db.rules_matching(steward::SANCTION_QUERY, book, MAX_SANCTION_CANDIDATES)?;
    for rule in candidates.into_iter().filter(|rule| rule.file == best.file) {
        scales.extend(
            steward::sanction_rank(&rule, |text| question.bearing(text))?.map(|rank| (rank, rule)),
        );
    }
    scales.sort_by_key(|(rank, rule)| (std::cmp::Reverse(*rank), rule.position));
    // After the best, only one that its own title calls a penalty.
    let scales = scales
        .into_iter()
        .enumerate()
        .filter(|(place, ((_, headed, _), _))| *place == 0 || *headed);
    let scales = scales.map(|(_, (_, rule))| rule).take(MAX_SCALES);
    let scales: Vec<_> = scales.filter(|rule| rule != best && !referred.contains(rule)).collect();
    Ok(referred.into_iter().chain(scales).take(MAX_SANCTIONS).map(Citation::from).collect())
}
