//! From clauses that fit an incident to a proposal. Everything here is pure, and it only quotes:
//! each penalty in a proposal is a run of words from a rulebook.

mod incident;
mod penalties;
mod proposal;
mod reading;
mod references;

pub use incident::{CONDUCT_KINDS, Incident};
pub use penalties::{SANCTION_QUERY, is_penal, is_scale};
pub use proposal::{Proposal, propose};
pub use reading::{Reading, sanction_rank};
pub use references::references;
