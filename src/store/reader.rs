//! A read-only connection.

use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, OpenFlags};

use super::migrations::{self, Format};
use super::{Error, Result, Snapshot, keep_statements};

/// In WAL mode a reader waits only while a crashed writer's log is being recovered.
const BUSY_TIMEOUT: Duration = Duration::from_secs(10);
const CACHE_KIB: i64 = 8 << 10;
const STEPS_BETWEEN_CHECKS: i32 = 2000;

pub struct Reader {
    pub(super) db: Connection,
}

impl Reader {
    /// Never creates or migrates a database.
    pub fn open(path: &Path) -> Result<Self> {
        match Self::open_any_format(path)? {
            (reader, Format::Current) => Ok(reader),
            (_, Format::Older(_)) => Err(Error::Older(path.into())),
            (_, Format::Empty) => Err(Error::Missing(path.into())),
        }
    }

    pub(super) fn open_any_format(path: &Path) -> Result<(Self, Format)> {
        // Not `File::open`: closing a descriptor would drop this process's locks on the file.
        rustix::fs::access(path, rustix::fs::Access::READ_OK).map_err(|errno| {
            match errno.kind() {
                ErrorKind::NotFound => Error::Missing(path.into()),
                _ => Error::Open(path.into(), errno.into()),
            }
        })?;
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let db = Connection::open_with_flags(path, flags)?;
        db.busy_timeout(BUSY_TIMEOUT)?;
        let format = migrations::inspect(&db, path)?;
        db.pragma_update(None, "cache_size", -CACHE_KIB)?;
        super::fts5::add_phrase_hits(&db)?;
        keep_statements(&db)?;
        Ok((Self { db }, format))
    }

    /// Reads every page.
    pub(super) fn check(&self, path: &Path) -> Result<()> {
        let verdict = self.db.query_row("PRAGMA quick_check(1)", [], |row| row.get(0));
        match verdict.unwrap_or_else(|error| error.to_string()) {
            verdict if verdict == "ok" => Ok(()),
            fault => Err(Error::Corrupt(path.into(), fault.replace('\n', " "))),
        }
    }

    /// Runs `read` on one snapshot, however many queries it makes.
    pub fn read<T, E: From<Error>>(
        &mut self,
        read: impl FnOnce(&Snapshot) -> Result<T, E>,
    ) -> Result<T, E> {
        let _open = OpenRead::begin(&self.db)?;
        read(&Snapshot { db: &self.db })
    }

    /// From now on, a running query polls `stop`, and fails once it returns true.
    pub fn interrupt_when(&mut self, stop: impl FnMut() -> bool + Send + 'static) -> Result<()> {
        Ok(self.db.progress_handler(STEPS_BETWEEN_CHECKS, Some(stop))?)
    }
}

/// A read transaction on cached statements, since parsing them would show in a search's time.
struct OpenRead<'c>(&'c Connection);

impl<'c> OpenRead<'c> {
    fn begin(db: &'c Connection) -> Result<Self> {
        // An interrupt may have stopped the last one from ending.
        if !db.is_autocommit() {
            db.prepare_cached("ROLLBACK")?.execute([])?;
        }
        db.prepare_cached("BEGIN")?.execute([])?;
        Ok(Self(db))
    }
}

impl Drop for OpenRead<'_> {
    fn drop(&mut self) {
        let _ = self.0.prepare_cached("ROLLBACK").and_then(|mut end| end.execute([]));
    }
}
