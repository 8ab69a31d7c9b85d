//! Tests that drive the real binary, with real files, a real socket and real SQLite.

mod chat_formats;
mod generated;
mod harness;
mod race;
mod serving;
