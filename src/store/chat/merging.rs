//! Merging the index's segments into one, a little at a time.

use crate::store::{Result, Tx};

/// About 10 ms of work.
const PAGES_PER_STEP: i64 = 200;

impl Tx<'_> {
    /// Starts a merge if one is worth its cost, and says whether it did.
    pub fn start_chat_merge(&self) -> Result<bool> {
        Ok(self.value(sql!("chat/is_scattered"), [])? && self.merge_chat(-PAGES_PER_STEP)?)
    }

    /// False once nothing is left to merge.
    pub fn continue_chat_merge(&self) -> Result<bool> {
        self.merge_chat(PAGES_PER_STEP)
    }

    fn merge_chat(&self, pages: i64) -> Result<bool> {
        let before = self.db.total_changes();
        self.execute(sql!("chat/merge"), [pages])?;
        // The command itself counts as one change.
        Ok(self.db.total_changes() - before > 1)
    }
}
