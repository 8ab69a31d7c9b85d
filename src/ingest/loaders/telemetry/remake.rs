//! Making takes again, once something that they were made without has been read.
//!
//! Rows are deleted only if a file is there to give them back. One that is not may only have been
//! renamed, so it is forgotten, and its takes are made again if it turns up as a new file.

use std::fs::File;
use std::path::Path;

use super::publisher;
use crate::ingest::{fingerprint, scan};
use crate::store::race::Take;
use crate::store::{self, FileId, FileRow, Tx};

/// Deletes `take` if a file other than `reader` holds it, and returns that file to be read again.
pub fn take(tx: &Tx, take: &Take, reader: FileId) -> store::Result<Option<FileId>> {
    for holder in tx.take_holders(take)?.into_iter().filter(|&holder| holder != reader) {
        if keep_if_there(tx, holder)? {
            tx.remove_take(take)?;
            return Ok(Some(holder));
        }
    }
    tx.outdate_take(take)?;
    Ok(None)
}

/// Deletes the takes of `file` if it is there, and then returns it to be read again.
pub fn takes_of(tx: &Tx, file: FileId, reader: FileId) -> store::Result<Option<FileId>> {
    if file == reader || keep_if_there(tx, file)? {
        tx.remove_takes_of(file)?;
        return Ok(Some(file));
    }
    tx.outdate_takes_of(file)?;
    Ok(None)
}

/// Returns whether the file is there, and forgets it if not.
fn keep_if_there(tx: &Tx, file: FileId) -> store::Result<bool> {
    if tx.file_is_present(file)? && tx.file(file)?.as_ref().is_some_and(is_on_disk) {
        return Ok(true);
    }
    publisher::work_through(tx, file, None)?;
    tx.delete_file(file)?;
    Ok(false)
}

/// Its row shows a rename or a rewrite only after its next turn.
fn is_on_disk(row: &FileRow) -> bool {
    let path = Path::new(&row.path);
    let continues =
        |stat| File::open(path).and_then(|file| fingerprint::continues(&file, stat, row));
    path.is_file() && scan::stat(path).is_some_and(|stat| continues(stat).unwrap_or(false))
}
