//! The state of the folders, for when no daemon is there to say.

use std::collections::HashMap;

use super::turn::Opened;
use super::{Backlog, scan};
use crate::config::{Config, Folder};
use crate::store::FileRow;

/// How far `files` lag behind the folders, and a warning for each that cannot be listed.
pub fn survey(config: &Config, files: &[FileRow]) -> (Backlog, Vec<String>) {
    let known: HashMap<_, _> = files.iter().map(|row| (row.path.as_str(), row)).collect();
    let (mut backlog, mut warnings) = (Backlog::default(), Vec::new());
    for folder in Folder::ALL {
        let listed = scan::list(folder, config).map_err(|error| warnings.push(error.to_string()));
        for (place, stat) in listed.unwrap_or_default() {
            let (row, Some(stat)) = (known.get(&*place.key()), stat) else { continue };
            let read = row.is_some_and(|row| row.caught_up && row.stat == stat);
            let media = || Opened::at(&place).and_then(|file| file.is_media(&place));
            if !read && media().is_ok_and(|media| !media) {
                backlog.add(stat.size.saturating_sub(row.map_or(0, |row| row.cursor.offset)));
            }
        }
    }
    (backlog, warnings)
}
