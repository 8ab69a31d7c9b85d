//! Tests that drive the real binary, with real files, a real socket and real SQLite.

mod chat_formats;
mod chat_ranking;
mod chat_search;
mod cookbook;
mod faults;
mod generated;
mod harness;
mod ingest;
mod model;
mod operations;
mod race;
mod report;
mod rules;
mod serving;
mod simulated;
mod upgrades;
