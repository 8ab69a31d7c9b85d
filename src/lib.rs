//! racelog is the memory of a sim-racing broadcast: it watches telemetry, chat and rulebook
//! folders, stores them in SQLite, and answers MCP requests.
//!
//! Its interfaces are the command line, the socket and the database. This library only carries
//! the binary; `docs/architecture.md` describes the modules.

#[cfg(feature = "bench")]
#[doc(hidden)]
pub mod bench;
mod catalog;
mod cli;
mod config;
mod demo;
mod formats;
#[cfg(feature = "fuzz")]
#[doc(hidden)]
pub mod fuzz;
mod ingest;
mod race;
mod registry;
mod report;
mod search;
mod server;
mod steward;
mod store;
mod terminal;
mod threads;
mod time;

pub use cli::run;

/// Property tests run the same cases every time.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}
