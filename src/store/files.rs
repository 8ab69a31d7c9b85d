//! Files, their cursors and their problems.

use encoding_rs::Encoding;
use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ToSqlOutput, ValueRef};
use rusqlite::{Row, ToSql, params};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Result, Snapshot, Tx};
use crate::config::Folder;
use crate::formats::{Cursor, Problem};
use crate::time::Time;

/// A row of `files`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FileId(i64);

/// What the file system says of a file without its being read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stat {
    pub size: u64,
    pub modified_ns: i64,
    pub inode: i64,
}

/// Hashes of the bytes before a cursor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Fingerprint {
    pub head: i64,
    pub edges: i64,
    pub blocks: i64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FileRow {
    pub id: FileId,
    pub folder: Folder,
    pub path: String,
    pub stat: Stat,
    pub caught_up: bool,
    pub cursor: Cursor,
    pub fingerprint: Fingerprint,
    pub waits_for: Option<FileId>,
    pub pruned_before: Option<Time>,
}

/// A record or file that could not be read.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct FileProblem {
    pub path: String,
    /// From 1. Null for the file as a whole.
    pub line: Option<u64>,
    pub message: String,
    pub found_at: Time,
}

impl Snapshot<'_> {
    /// The file was there when last looked for.
    pub fn file_is_present(&self, file: FileId) -> Result<bool> {
        self.value(sql!("files/is_present"), [file])
    }

    pub fn file(&self, file: FileId) -> Result<Option<FileRow>> {
        self.row(sql!("files/by_id"), [file], file_row)
    }

    /// The file that is at `path`, or with `present` false, the last that was.
    pub fn file_at(&self, path: &str, present: bool) -> Result<Option<FileRow>> {
        self.row(sql!("files/at_path"), params![path, present], file_row)
    }

    /// Oldest first.
    pub fn present_files(&self) -> Result<Vec<FileRow>> {
        self.rows(sql!("files/present"), [], file_row)
    }

    /// Files that are gone, and may be the one with this head under another name.
    pub fn gone_files_like(&self, folder: Folder, head: i64, stat: Stat) -> Result<Vec<FileRow>> {
        let params = params![head, folder, stat.size.cast_signed(), stat.inode];
        self.rows(sql!("files/gone_like"), params, file_row)
    }

    /// Newest first.
    pub fn recent_problems(&self, limit: u32) -> Result<Vec<FileProblem>> {
        self.rows(sql!("files/recent_problems"), [limit], |row| {
            let line = row.get::<_, Option<i64>>(1)?.map(i64::cast_unsigned);
            Ok(FileProblem { path: row.get(0)?, line, message: row.get(2)?, found_at: row.get(3)? })
        })
    }
}

impl Tx<'_> {
    pub fn add_file(
        &self,
        folder: Folder,
        path: &str,
        parser_version: u32,
        pruned_before: Option<Time>,
    ) -> Result<FileRow> {
        let params = params![folder, path, parser_version, pruned_before];
        Ok(self.db.prepare_cached(sql!("files/insert"))?.query_one(params, file_row)?)
    }

    pub fn save_file(&self, file: &FileRow) -> Result<()> {
        let FileRow { stat, cursor, fingerprint, .. } = file;
        let params = params![
            file.id,
            stat.size.cast_signed(),
            stat.modified_ns,
            stat.inode,
            file.caught_up,
            cursor.offset.cast_signed(),
            cursor.line.cast_signed(),
            cursor.encoding.map(Encoding::name),
            cursor.format,
            cursor.state,
            fingerprint.head,
            fingerprint.edges,
            fingerprint.blocks,
            file.waits_for,
        ];
        self.execute(sql!("files/save"), params).map(drop)
    }

    /// Has the file read again from its start, once `after` has been read to its end.
    pub fn rewind_file(
        &self,
        file: FileId,
        parser_version: u32,
        after: Option<FileId>,
    ) -> Result<()> {
        self.execute(sql!("files/clear_problems"), [file])?;
        self.execute(sql!("files/rewind"), params![file, parser_version, after]).map(drop)
    }

    pub fn move_file(&self, file: FileId, path: &str, present: bool) -> Result<()> {
        self.execute(sql!("files/move"), params![file, path, present]).map(drop)
    }

    pub fn delete_file(&self, file: FileId) -> Result<()> {
        self.execute(sql!("files/delete"), [file]).map(drop)
    }

    /// Stores a turn's problems. Returns those that were not known before.
    pub fn set_problems(&self, file: FileId, mut problems: Vec<Problem>) -> Result<Vec<Problem>> {
        let before: Vec<String> =
            self.rows(sql!("files/take_refusals"), [file], |row| row.get(0))?;
        let now = Time::now();
        for Problem { line, message } in &problems {
            let line = line.map(u64::cast_signed);
            self.execute(sql!("files/add_problem"), params![file, line, message, now])?;
        }
        problems.retain(|problem| problem.line.is_some() || !before.contains(&problem.message));
        Ok(problems)
    }

    /// Keeps records before `time` out if a file known today is ever read again.
    pub fn mark_files_pruned(&self, time: Time) -> Result<()> {
        self.execute(sql!("files/mark_pruned"), [time]).map(drop)
    }
}

fn file_row(row: &Row) -> rusqlite::Result<FileRow> {
    let count = |column| row.get(column).map(i64::cast_unsigned);
    let encoding = row.get_ref("encoding")?.as_bytes_or_null()?;
    Ok(FileRow {
        id: row.get("id")?,
        folder: row.get("folder")?,
        path: row.get("path")?,
        stat: Stat {
            size: count("size_bytes")?,
            modified_ns: row.get("modified_ns")?,
            inode: row.get("inode")?,
        },
        caught_up: row.get("caught_up")?,
        cursor: Cursor {
            offset: count("read_bytes")?,
            line: count("read_lines")?,
            encoding: encoding.and_then(Encoding::for_label),
            format: row.get("format")?,
            state: row.get("reader_state")?,
        },
        fingerprint: Fingerprint {
            head: row.get("head_hash")?,
            edges: row.get("edges_hash")?,
            blocks: row.get("blocks_hash")?,
        },
        waits_for: row.get("waits_for")?,
        pruned_before: row.get("pruned_before_ms")?,
    })
}

impl ToSql for FileId {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        self.0.to_sql()
    }
}

impl FromSql for FileId {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        value.as_i64().map(Self)
    }
}

impl ToSql for Folder {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        Ok(self.name().into())
    }
}

impl FromSql for Folder {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        let name = value.as_str()?;
        Self::ALL.into_iter().find(|folder| folder.name() == name).ok_or(FromSqlError::InvalidType)
    }
}
