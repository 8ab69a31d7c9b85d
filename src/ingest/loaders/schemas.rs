//! The schemas folder, mirrored into the registry.

use std::path::PathBuf;

use super::{File, LoadError, Loader, Next, Release};
use crate::config::{Config, Folder};
use crate::formats::{Input, schema};
use crate::store::{self, FileId, Tx};

pub struct Schemas {
    folder: PathBuf,
}

impl Schemas {
    pub fn new(config: &Config) -> Self {
        Self { folder: config.folder(Folder::Schemas).into() }
    }
}

impl Loader for Schemas {
    fn version(&self) -> u32 {
        schema::PARSER_VERSION
    }

    fn load(&mut self, tx: &Tx, file: &File, input: &mut Input) -> Result<Next, LoadError> {
        // Clients are given what is read here, so a link must not reach other files.
        if !file.path.canonicalize()?.starts_with(self.folder.canonicalize()?) {
            input.refuse("invalid_path: the link leads outside the schemas folder; use a copy");
        } else if let Some(schema) = schema::read(input)? {
            tx.add_schema_file(file.id, &schema)?;
        }
        Ok(Next::Continue)
    }

    fn release(&mut self, tx: &Tx, file: FileId, _: Release) -> store::Result<()> {
        tx.remove_schema_file(file)
    }
}
