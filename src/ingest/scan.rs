//! Listing a watched folder. Events are hints; this is the truth.

use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::ignore;
use crate::config::{Config, Folder};
use crate::store::{FileRow, Stat};

/// A path in a watched folder.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub folder: Folder,
    pub path: PathBuf,
}

impl Place {
    /// Where `path` lies, unless it is outside the folders or is to be ignored. Of nested
    /// folders, the innermost has it.
    pub fn of(path: &Path, config: &Config) -> Option<Self> {
        let inside = |folder| Some((folder, path.strip_prefix(config.folder(folder)).ok()?));
        let folders = Folder::ALL.into_iter().filter_map(inside);
        let (folder, name) = folders.min_by_key(|(_, name)| name.as_os_str().len())?;
        let own = path
            .as_os_str()
            .as_encoded_bytes()
            .starts_with(config.db.as_os_str().as_encoded_bytes())
            || path == config.socket;
        (!own && !name.iter().any(ignore::by_name)).then(|| Self { folder, path: path.into() })
    }

    /// The path as the database has it.
    pub fn key(&self) -> std::borrow::Cow<'_, str> {
        self.path.to_string_lossy()
    }
}

impl From<&FileRow> for Place {
    fn from(row: &FileRow) -> Self {
        Self { folder: row.folder, path: row.path.clone().into() }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("the folder {0} cannot be listed ({1}); its rows are kept: mount or restore it")]
pub struct Unlisted(pub PathBuf, io::Error);

/// Everything in a folder but its subfolders, oldest first. What cannot be looked at, such as a
/// loop of links, is listed with no [`Stat`], so that its turn reports it.
pub fn list(folder: Folder, config: &Config) -> Result<Vec<(Place, Option<Stat>)>, Unlisted> {
    let root = config.folder(folder);
    root.read_dir().map_err(|error| Unlisted(root.into(), error))?;
    let place = |path: &Path| Place::of(path, config).filter(|place| place.folder == folder);
    let walk = WalkDir::new(root).follow_links(true).into_iter();
    let mut found = Vec::new();
    for entry in
        walk.filter_entry(|entry| !entry.file_type().is_dir() || place(entry.path()).is_some())
    {
        let listed = match &entry {
            Ok(entry) if entry.file_type().is_dir() => None,
            Ok(entry) => place(entry.path()).map(|place| (place, stat(entry.path()))),
            Err(error) => error.path().and_then(place).map(|place| (place, None)),
        };
        found.extend(listed);
    }
    let age = |stat: &Option<Stat>| stat.map(|stat| stat.modified_ns);
    found.sort_by(|a, b| (age(&a.1), &a.0.path).cmp(&(age(&b.1), &b.0.path)));
    Ok(found)
}

pub fn stat(path: &Path) -> Option<Stat> {
    path.metadata().ok().as_ref().map(stat_of)
}

pub fn stat_of(metadata: &std::fs::Metadata) -> Stat {
    let seconds_ns = metadata.mtime().saturating_mul(1_000_000_000);
    Stat {
        size: metadata.len(),
        modified_ns: seconds_ns.saturating_add(metadata.mtime_nsec()),
        inode: metadata.ino().cast_signed(),
    }
}
