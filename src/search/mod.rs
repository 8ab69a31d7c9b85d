//! Turning a person's words into ranked results.

mod fold;

pub use fold::fold;
