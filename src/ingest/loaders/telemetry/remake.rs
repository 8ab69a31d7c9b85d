//! Making takes again, once something that they were made without has been read.
//!
//! Rows are deleted only if a file is there to give them back. One that is gone may only have been
//! renamed, so it loses its cursor, and its takes are made again if it turns up.

use crate::formats::telemetry::PARSER_VERSION;
use crate::store::race::Take;
use crate::store::{self, FileId, Tx};

/// Deletes `take` if a file other than `reader` holds it, and returns that file to be read again.
pub fn take(tx: &Tx, take: &Take, reader: FileId) -> store::Result<Option<FileId>> {
    let holders = tx.take_holders(take)?;
    if let Some(&(holder, _)) = holders.iter().find(|&&(file, present)| present && file != reader) {
        tx.remove_take(take)?;
        return Ok(Some(holder));
    }
    tx.outdate_take(take)?;
    for (gone, _) in holders.into_iter().filter(|&(_, present)| !present) {
        tx.rewind_file(gone, PARSER_VERSION, None)?;
    }
    Ok(None)
}

/// Deletes the takes of `file` if it is there, and then returns it to be read again.
pub fn takes_of(tx: &Tx, file: FileId) -> store::Result<Option<FileId>> {
    if tx.file_is_present(file)? {
        tx.remove_takes_of(file)?;
        return Ok(Some(file));
    }
    tx.outdate_takes_of(file)?;
    tx.rewind_file(file, PARSER_VERSION, None)?;
    Ok(None)
}
