//! When to merge the chat index. A search looks in every segment, and a large load leaves many.

use crate::store::{self, Writer};

const BYTES_BETWEEN_LOOKS: u64 = 4 << 20;

#[derive(Default)]
pub struct Merging {
    /// Of chat, since the index was last looked at.
    read_bytes: u64,
    under_way: bool,
}

impl Merging {
    pub fn count(&mut self, read_bytes: u64) {
        self.read_bytes += read_bytes;
    }

    pub fn is_due(&self) -> bool {
        self.under_way || self.read_bytes >= BYTES_BETWEEN_LOOKS
    }

    /// One short transaction, for when no file waits. A failure ends the merge, and loses nothing.
    pub fn step(&mut self, writer: &mut Writer) -> store::Result<()> {
        self.under_way = if std::mem::take(&mut self.under_way) {
            writer.write(|tx| tx.continue_chat_merge())?
        } else {
            self.read_bytes = 0;
            writer.write(|tx| tx.start_chat_merge())?
        };
        Ok(())
    }
}
