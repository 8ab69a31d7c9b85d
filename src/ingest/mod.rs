//! From the watched folders to the database, exactly once.

mod daemon;
mod derive;
mod health;
mod loaders;

pub use daemon::{Handle, Revisions, Running, start};
pub use health::Health;
