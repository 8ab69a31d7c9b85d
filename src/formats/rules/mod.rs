//! Rulebooks to citable clauses.

use serde::{Deserialize, Serialize};

/// The smallest part of a rulebook that a steward would cite.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Clause {
    /// The book's own number, else the heading. Unique in its book.
    pub number: String,
    /// Its own, else that of the nearest heading.
    pub title: String,
    /// The headings above it, outermost first.
    pub headings: Vec<String>,
    /// A paragraph, list item or table row a line.
    pub text: String,
    /// Where it begins, from 1.
    pub page: Option<u32>,
}
