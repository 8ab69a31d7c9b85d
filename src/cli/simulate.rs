//! `racelog simulate`, for tests and benchmarks.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use clap::value_parser;

use crate::demo::{Broadcast, MAX_CARS, Plan};
use crate::time::Time;

const MAX_MINUTES: i64 = 7 * 24 * 60;

/// Write a simulated race as fast as possible, and print its counts as JSON
#[derive(clap::Args)]
pub struct Simulate {
    /// A data directory: the race goes into its telemetry, chat and rules folders
    dir: PathBuf,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    #[arg(long, default_value_t = 20, value_parser = value_parser!(u8).range(1..=MAX_CARS.into()))]
    cars: u8,
    #[arg(long, default_value_t = 20, value_parser = value_parser!(u32).range(1..=MAX_MINUTES))]
    minutes: u32,
    /// Frames a second
    #[arg(long, default_value_t = 10, value_parser = value_parser!(u8).range(1..=60))]
    hz: u8,
    /// The usual rate of chat; reactions to incidents come on top
    #[arg(long, default_value_t = 40, value_parser = value_parser!(u32).range(..=1_000_000))]
    chat_per_minute: u32,
    #[arg(long, default_value = "2026-03-14T20:00:00Z")]
    start: Time,
}

impl Simulate {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let Self { dir, seed, cars, minutes, hz, chat_per_minute, start } = self;
        let plan = Plan { seed, cars, minutes, hz, chat_per_minute, start };
        let write = || -> io::Result<_> {
            let mut broadcast = Broadcast::create(&dir, plan)?;
            broadcast.play_until(Time::MAX)?;
            Ok(broadcast.tally())
        };
        let tally = write().with_context(|| format!("cannot write to {}", dir.display()))?;
        writeln!(io::stdout(), "{}", serde_json::to_string(&tally)?)?;
        Ok(ExitCode::SUCCESS)
    }
}
