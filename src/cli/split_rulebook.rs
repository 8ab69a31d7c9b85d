//! `racelog split-rulebook`, which the daemon runs as a child process.

use std::process::ExitCode;

use crate::ingest::splitter;

/// Split the rulebook on stdin, and print its clauses as JSON
#[derive(clap::Args)]
pub struct SplitRulebook {}

impl SplitRulebook {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        splitter::split_stdin()?;
        Ok(ExitCode::SUCCESS)
    }
}
