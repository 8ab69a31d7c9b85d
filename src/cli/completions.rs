//! `racelog completions`.

use std::io::{self, Write};
use std::process::ExitCode;

use clap::CommandFactory;

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(racelog completions bash)")]
pub struct Completions {
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        // The generator panics on a closed pipe, so it writes to memory.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut super::Cli::command(), "racelog", &mut script);
        io::stdout().write_all(&script)?;
        Ok(ExitCode::SUCCESS)
    }
}
