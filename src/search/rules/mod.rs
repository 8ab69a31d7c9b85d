//! Finding the clauses that a question is about, in the words that people use.
//!
//! FTS5 supplies the candidates. They are ranked by bm25 over the question's facets, where a facet
//! is a word or a whole topic of the vocabulary. `docs/stewarding.md` gives the method.

mod question;
mod rank;
mod vocabulary;
mod words;

pub use question::{Bearing, Question, Subject};
pub use rank::{Fit, Hit};

use crate::store::{Result, Snapshot};

/// Ranking reads each candidate, so this bounds its time however many books there are.
const MAX_CANDIDATES: u32 = 300;

/// Every clause of `rulebooks` that has something of the question, best first.
pub fn search(db: &Snapshot, question: &Question, rulebooks: &[String]) -> Result<Vec<Hit>> {
    let Some(expression) = question.expression() else { return Ok(Vec::new()) };
    let candidates = db.rules_matching(&expression, rulebooks, MAX_CANDIDATES)?;
    rank::rank(question, candidates, db.count_clauses(rulebooks)?.min(MAX_CANDIDATES))
}
