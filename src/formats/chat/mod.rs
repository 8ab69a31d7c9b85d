//! Chat files, as the tools that record chat write them.

mod record;

pub use record::{Ban, ChatRecord, Message};
