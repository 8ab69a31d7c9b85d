//! Chat search: FTS5's exact `bm25()` order, without scoring every match.

mod bm25;
mod prefix;
mod top;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Query;
use crate::store::chat::{ChatFilter, ChatMessage};
use crate::store::{Result, Snapshot};

/// Which of the query's words a result has.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Matching {
    All,
    Any,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Hit {
    #[serde(flatten)]
    pub message: ChatMessage,
    /// bm25, as `chat_messages_fts` ranks it: lower is better.
    pub score: f64,
}

pub struct Found {
    pub matching: Matching,
    /// Best first, and newest first among equals.
    pub hits: Vec<Hit>,
    /// The share of the query's terms that the best hit has.
    pub coverage: f64,
}

/// The best messages with every word, or if none has them all, with any.
pub fn search(db: &Snapshot, query: &Query, filter: &ChatFilter, limit: usize) -> Result<Found> {
    let scope = db.chat_scope(filter)?;
    let totals = db.chat_totals()?;
    let phrases = query.terms.iter().map(|term| bm25::Phrase::new(db, term, totals));
    let phrases = phrases.collect::<Result<Vec<_>>>()?;
    let best =
        |matching| top::best(db, &bm25::Scorer::new(&phrases, totals, matching), &scope, limit);

    let (mut matching, mut ranked) = (Matching::All, best(Matching::All)?);
    if ranked.is_empty() && phrases.len() > 1 {
        (matching, ranked) = (Matching::Any, best(Matching::Any)?);
    }
    let coverage = ranked.first().map_or(0.0, |top| top.phrases as f64 / phrases.len() as f64);
    let messages = db.chat_messages(ranked.iter().map(|ranked| ranked.stamp))?;
    let hit = |(message, ranked): (_, top::Ranked)| Hit { message, score: -ranked.score };
    Ok(Found { matching, hits: messages.into_iter().zip(ranked).map(hit).collect(), coverage })
}
