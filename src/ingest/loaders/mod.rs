//! Each watched folder's way from a file's bytes to rows.

mod chat;
mod rules;
mod schemas;
mod telemetry;

use std::io;
use std::path::Path;
use std::time::Duration;

use crate::config::{Config, Folder};
use crate::formats::Input;
use crate::store::{self, FileId, Tx};
use crate::time::Time;

pub trait Loader: Send {
    /// Recorded with each file. Raise it when a fix changes what a file yields.
    fn version(&self) -> u32;

    /// Takes one turn at a file and stores what it read. The rows commit together with
    /// `input.cursor` and `input.problems`. Content that was read before, from this file or a
    /// copy, must add nothing. In a mirror, a changed file is released and comes back as a new one.
    fn load(&mut self, tx: &Tx, file: &File, input: &mut Input) -> Result<Next, LoadError>;

    /// The file will not be continued from its cursor.
    fn release(&mut self, tx: &Tx, file: FileId, why: Release) -> store::Result<()>;

    /// Drops whatever is remembered of the database, because a transaction was rolled back or
    /// another process has written.
    fn forget(&mut self) {}
}

/// The file whose turn it is.
pub struct File<'a> {
    /// Follows the content through renames, and is never reused.
    pub id: FileId,
    pub path: &'a Path,
    /// Its records before this time were pruned, and must stay out.
    pub pruned_before: Option<Time>,
}

/// What is to happen after a turn.
#[derive(Clone, Debug, PartialEq)]
pub enum Next {
    /// Another turn at once if `input.has_more()`, else when the file changes.
    Continue,
    /// The loader is waiting for work done elsewhere. Other files get their turns meanwhile.
    Retry(Duration),
    /// Read these files from their starts, each to its end before the next, even across a
    /// restart. It may name the file itself. Ask `Snapshot::file_is_present` first.
    Reread(Vec<FileId>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Release {
    /// The file is gone or has other content. An archive keeps its rows; a mirror drops them.
    Forgotten,
    /// `index --rebuild` is about to read it again under the same id: drop what that will make
    /// anew. All the files of a rebuild are released before the first is read.
    Rebuild,
}

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error(transparent)]
    Read(#[from] io::Error),
    #[error(transparent)]
    Store(#[from] store::Error),
}

/// The loader of each folder.
pub struct Loaders([Box<dyn Loader>; Folder::ALL.len()]);

impl Loaders {
    pub fn new(config: &Config) -> Self {
        Self(Folder::ALL.map(|folder| -> Box<dyn Loader> {
            match folder {
                Folder::Schemas => Box::new(schemas::Schemas::new(config)),
                Folder::Rules => Box::new(rules::Rules::default()),
                Folder::Telemetry => Box::new(telemetry::Telemetry),
                Folder::Chat => Box::new(chat::ChatLoader),
            }
        }))
    }

    pub fn of(&mut self, folder: Folder) -> &mut dyn Loader {
        self.0[folder as usize].as_mut()
    }

    pub fn forget(&mut self) {
        self.0.iter_mut().for_each(|loader| loader.forget());
    }
}
