//! The command line, a file for each command.

mod backup;
mod call;
mod completions;
mod demo;
mod index;
mod prune;
mod report;
mod search;
mod serve;
mod simulate;
mod split_rulebook;
mod status;
mod stdio;
mod table;

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use tracing_subscriber::EnvFilter;

use crate::config::{Config, Settings};

/// The memory of a sim-racing broadcast: watches telemetry, chat and rulebook folders, stores
/// them in SQLite, and answers MCP requests.
#[derive(Parser)]
#[command(name = "racelog", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    settings: Settings,
}

#[derive(Subcommand)]
enum Command {
    Serve(serve::Serve),
    Stdio(stdio::Stdio),
    Index(index::Index),
    Call(call::Call),
    Search(search::Search),
    Status(status::Status),
    Backup(backup::Backup),
    Restore(backup::Restore),
    Prune(prune::Prune),
    Completions(completions::Completions),
    Demo(demo::Demo),
    Report(report::Report),
    #[command(hide = true)]
    Simulate(simulate::Simulate),
    #[command(hide = true, name = crate::ingest::splitter::COMMAND)]
    SplitRulebook(split_rulebook::SplitRulebook),
}

/// Runs the `racelog` command with the process's arguments.
pub fn run() -> ExitCode {
    let Cli { command, settings } = Cli::parse();
    start_logging();
    dispatch(command, settings).unwrap_or_else(|error| {
        let io_kind = error.downcast_ref().map(io::Error::kind);
        if io_kind == Some(io::ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        eprintln!("racelog: {error:#}");
        ExitCode::FAILURE
    })
}

fn dispatch(command: Command, settings: Settings) -> anyhow::Result<ExitCode> {
    // Commands that write use the user's instance; those that read also look for the system's.
    let own = || Config::resolve(settings.clone());
    let existing = || Config::resolve_existing(settings.clone());
    match command {
        Command::Serve(command) => command.run(own()?),
        Command::Stdio(command) => command.run(existing()?),
        Command::Index(command) => command.run(own()?),
        Command::Call(command) => command.run(existing()?),
        Command::Demo(command) => command.run(settings),
        Command::Search(command) => command.run(existing()?),
        Command::Status(command) => command.run(existing()?),
        Command::Backup(command) => command.run(existing()?),
        Command::Restore(command) => command.run(own()?),
        Command::Prune(command) => command.run(own()?),
        Command::Completions(command) => command.run(),
        Command::Report(command) => command.run(existing()?),
        Command::Simulate(command) => command.run(),
        Command::SplitRulebook(command) => command.run(),
    }
}

fn start_logging() {
    let filter = EnvFilter::try_from_env("RACELOG_LOG");
    tracing_subscriber::fmt()
        .with_env_filter(filter.unwrap_or_else(|_| EnvFilter::new("warn,racelog=info,rmcp=off")))
        .with_writer(io::stderr)
        .with_ansi(io::stderr().is_terminal())
        .with_target(false)
        .init();
}
