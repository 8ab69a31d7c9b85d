//! `racelog serve`.

use std::process::ExitCode;

use crate::config::Config;
use crate::server::Daemon;

/// Run the daemon: catch up, watch the folders, and answer MCP requests on the socket
#[derive(clap::Args)]
pub struct Serve {}

impl Serve {
    pub fn run(self, config: Config) -> anyhow::Result<ExitCode> {
        Daemon::start(config)?.wait()?;
        Ok(ExitCode::SUCCESS)
    }
}
