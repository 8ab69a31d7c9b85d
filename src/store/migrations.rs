//! The database's format: recognising it, and bringing it up to date.

use std::path::Path;

use rusqlite::{Connection, ErrorCode};
use rusqlite_migration::{M, Migrations};

use super::lock::beside;
use super::{Error, Result, backup};

/// One entry for each format. A released entry never changes.
const STEPS: &[M] = &[M::up(concat!(
    "PRAGMA application_id = 0x524c4f47;", // "RLOG"
    include_str!("../../sql/migrations/0001/files.sql"),
    include_str!("../../sql/migrations/0001/rules.sql"),
    include_str!("../../sql/migrations/0001/chat.sql"),
    include_str!("../../sql/migrations/0001/race.sql"),
    include_str!("../../sql/migrations/0001/registry.sql"),
    include_str!("../../sql/migrations/0001/usage.sql"),
))];
const APPLICATION_ID: i64 = 0x524c_4f47;
const LATEST: i64 = STEPS.len() as i64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Empty,
    Older(i64),
    Current,
}

/// Refuses a newer, foreign or unreadable database. Writes nothing.
pub fn inspect(db: &Connection, path: &Path) -> Result<Format> {
    let identity = db.query_row(sql!("identity"), [], |row| row.try_into());
    let (application, found, objects): (i64, i64, i64) =
        identity.map_err(|error| match error.sqlite_error_code() {
            Some(ErrorCode::NotADatabase) => Error::Foreign(path.into()),
            Some(ErrorCode::DatabaseCorrupt) => Error::Corrupt(path.into(), error.to_string()),
            _ => error.into(),
        })?;
    match (application, found) {
        (0, 0) if objects == 0 => Ok(Format::Empty),
        (APPLICATION_ID, LATEST) => Ok(Format::Current),
        (APPLICATION_ID, _) if found > LATEST => {
            Err(Error::Newer { path: path.into(), found, known: LATEST })
        }
        (APPLICATION_ID, 1..) => Ok(Format::Older(found)),
        _ => Err(Error::Foreign(path.into())),
    }
}

/// Brings a database that is in format `found` up to date, after saving a copy beside it.
pub fn upgrade(db: &mut Connection, path: &Path, found: Format) -> Result<()> {
    upgrade_through(STEPS, db, path, found)
}

fn upgrade_through(steps: &[M], db: &mut Connection, path: &Path, found: Format) -> Result<()> {
    if let Format::Older(format) = found {
        let saved = beside(path, &format!(".format-{format}.bak"));
        backup::copy(db, &saved)?;
        tracing::info!("upgrading the database; the old one is saved as {}", saved.display());
    }
    Migrations::from_slice(steps).to_latest(db).map_err(|error| Error::Migration(error.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_upgrade_saves_a_backup_first() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("racelog.db");
        let mut db = Connection::open(&path).unwrap();
        upgrade(&mut db, &path, Format::Empty).unwrap();

        let steps = [STEPS, &[M::up("CREATE TABLE later (x)")]].concat();
        upgrade_through(&steps, &mut db, &path, Format::Older(LATEST)).unwrap();

        assert!(matches!(inspect(&db, &path), Err(Error::Newer { .. })));
        let saved = Connection::open(beside(&path, &format!(".format-{LATEST}.bak"))).unwrap();
        assert_eq!(inspect(&saved, &path).unwrap(), Format::Current);
    }

    #[test]
    fn every_query_prepares_against_a_fresh_database() {
        let mut db = Connection::open_in_memory().unwrap();
        upgrade(&mut db, Path::new(""), Format::Empty).unwrap();
        crate::store::fts5::add_phrase_hits(&db).unwrap();
        let queries = Path::new(env!("CARGO_MANIFEST_DIR")).join("sql/queries");
        for entry in walkdir::WalkDir::new(queries) {
            let path = entry.unwrap().into_path();
            if path.is_file() {
                let prepared = db.prepare(&std::fs::read_to_string(&path).unwrap());
                assert!(prepared.is_ok(), "{}: {prepared:?}", path.display());
            }
        }
    }
}
