//! The claim that keeps a second daemon off a database.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use super::{Error, Result};

/// Held by whoever ingests into a database or replaces it. The kernel drops it with the process.
pub struct Lock {
    _file: File,
}

impl Lock {
    pub fn take(db: &Path) -> Result<Self> {
        let path = beside(db, ".lock");
        let file = File::options().append(true).create(true).open(&path);
        let file = file.map_err(|error| Error::Open(path.clone(), error))?;
        match file.try_lock() {
            Ok(()) => Ok(Self { _file: file }),
            Err(TryLockError::WouldBlock) => Err(Error::InUse(db.into())),
            Err(TryLockError::Error(error)) => Err(Error::Open(path, error)),
        }
    }
}

/// The database's path with a suffix. Links are resolved first, as SQLite does for its log.
pub(super) fn beside(db: &Path, suffix: &str) -> PathBuf {
    let mut path = db.canonicalize().unwrap_or_else(|_| db.into()).into_os_string();
    path.push(suffix);
    path.into()
}
