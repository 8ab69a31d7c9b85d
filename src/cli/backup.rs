//! `racelog backup` and `racelog restore`.

use std::path::PathBuf;
use std::process::ExitCode;

use crate::config::Config;
use crate::store::backup;

/// Save the database as one file, even while the daemon runs
#[derive(clap::Args)]
pub struct Backup {
    /// An earlier backup at this path is replaced once the new one is whole
    file: PathBuf,
}

impl Backup {
    pub fn run(self, config: Config) -> anyhow::Result<ExitCode> {
        backup::save(&config.db, &self.file)?;
        eprintln!("Saved {} as {}.", config.db.display(), self.file.display());
        Ok(ExitCode::SUCCESS)
    }
}

/// Replace the database with a backup; stop the daemon first
///
/// What the watched folders have gained since the backup is read at the next start.
#[derive(clap::Args)]
pub struct Restore {
    /// A file that `racelog backup` made
    file: PathBuf,
}

impl Restore {
    pub fn run(self, config: Config) -> anyhow::Result<ExitCode> {
        if let Some(aside) = backup::restore(&config.db, &self.file)? {
            eprintln!("The database could not be opened, and is now {}.", aside.display());
        }
        eprintln!("Restored {} from {}.", config.db.display(), self.file.display());
        Ok(ExitCode::SUCCESS)
    }
}
