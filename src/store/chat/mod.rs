//! Chat messages and their index.

mod batch;
mod generations;
mod index;
mod key;
mod matches;
mod postings;
mod read;
mod rows;
mod speakers;

pub use batch::{Batch, Chunk};
pub use index::Measurer;
pub use key::{Key, Limits, Shape, Stamp};
pub use matches::{Match, Totals};
pub use read::{ChatFilter, ChatMessage, Scope};
