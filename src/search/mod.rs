//! Turning a person's words into ranked results.

pub mod chat;
mod fold;
mod query;
pub mod rules;

pub use fold::fold;
pub use query::{Query, Term};
