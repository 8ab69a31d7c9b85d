//! How much the database holds.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Result, Snapshot};
use crate::config::Folder;
use crate::time::Time;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Counts {
    /// Not counting those that a moderator removed.
    pub chat_messages: i64,
    pub sessions: i64,
    pub laps: i64,
    pub events: i64,
    pub clauses: i64,
    pub problems: i64,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct FolderUse {
    pub files: i64,
    pub bytes: i64,
    /// The date of the file that changed last.
    pub modified_at: Option<Time>,
}

impl Snapshot<'_> {
    pub fn counts(&self) -> Result<Counts> {
        let mut statement = self.db.prepare_cached(sql!("counts"))?;
        let (chat_messages, sessions, laps, events, clauses, problems) =
            statement.query_row([], |row| row.try_into())?;
        Ok(Counts { chat_messages, sessions, laps, events, clauses, problems })
    }

    /// The folders that have any files.
    pub fn folder_uses(&self) -> Result<Vec<(Folder, FolderUse)>> {
        self.rows(sql!("files/by_folder"), [], |row| {
            let (folder, files, bytes, modified_at) = row.try_into()?;
            Ok((folder, FolderUse { files, bytes, modified_at }))
        })
    }
}
