//! Chat messages and their index.

use super::{Result, Snapshot};
use crate::time::{Span, Time};

impl Snapshot<'_> {
    /// The messages in `span` that were not removed. No `channels` means all of them.
    pub fn count_chat(&self, _span: Span, _channels: &[String]) -> Result<u64> {
        todo!("lands with the chat tables")
    }

    /// As [`Self::count_chat`], for each whole second that has any, in order.
    pub fn chat_per_second(&self, _span: Span, _channels: &[String]) -> Result<Vec<(Time, u32)>> {
        todo!("lands with the chat tables")
    }
}
