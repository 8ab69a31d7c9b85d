//! From the watched folders to the database, exactly once.

mod daemon;
mod derive;
mod fingerprint;
mod follow;
mod health;
mod ignore;
mod loaders;
mod once;
mod pipeline;
mod queue;
mod scan;
pub mod splitter;
mod turn;
mod watch;

use std::collections::HashMap;
use std::io;
use std::path::Path;

pub use daemon::{Handle, Revisions, Running, start};
pub use health::{Backlog, Health};
pub use once::{Pass, Progress};

use crate::config::{Config, Folder};
use crate::store::FileRow;

/// How far `files` lag behind the folders, for when no daemon is there to say.
pub fn backlog(config: &Config, files: &[FileRow]) -> Backlog {
    let known: HashMap<_, _> = files.iter().map(|row| (row.path.as_str(), row)).collect();
    let mut backlog = Backlog::default();
    let listed = Folder::ALL.into_iter().filter_map(|folder| scan::list(folder, config).ok());
    for (place, stat) in listed.flatten() {
        let (row, Some(stat)) = (known.get(&*place.key()), stat) else { continue };
        let readable = || {
            turn::Opened::at(&place)
                .and_then(|file| file.is_media(&place))
                .is_ok_and(|media| !media)
        };
        if !row.is_some_and(|row| row.caught_up && row.stat == stat) && readable() {
            backlog.add(stat.size.saturating_sub(row.map_or(0, |row| row.cursor.offset)));
        }
    }
    backlog
}

fn unlisted(root: &Path, error: &io::Error) -> String {
    format!(
        "the folder {} cannot be listed ({error}); its rows are kept: mount or restore it",
        root.display()
    )
}
