//! `racelog index`.

use std::process::ExitCode;

use crate::config::Config;

/// Read everything new in the watched folders once, and exit
#[derive(clap::Args)]
pub struct Index {}

impl Index {
    pub fn run(self, config: Config) -> anyhow::Result<ExitCode> {
        crate::store::Writer::open(&config.db)?;
        Ok(ExitCode::SUCCESS)
    }
}
