//! Chat ingest and search, beside tantivy and plain FTS5.
//!
//!     cargo bench --features bench --bench chat -- [CHAT_FILE]

mod baselines;
mod corpus;
#[path = "../common/cpu.rs"]
mod cpu;
#[path = "../common/daemon.rs"]
mod daemon;
mod live;
mod search;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use rusqlite::Connection;

use daemon::{memory_mb, racelog, timed};

fn main() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let given = std::env::args().skip(1).find(|argument| !argument.starts_with("--"));
    let file =
        given.map_or_else(|| corpus::make(scratch.path()), |file| Ok(PathBuf::from(file)))?;
    let home = scratch.path().join("home");
    link_chat(&file, &home)?;

    let (peak_mb, ours_ms) = timed(|| index(&home))?;
    let db = Connection::open(home.join("racelog.db"))?;
    let messages: i64 = db.query_row("SELECT messages FROM chat_totals", [], |row| row.get(0))?;
    let size_mb = home.join("racelog.db").metadata()?.len() / 1_000_000;
    println!("{messages} messages, {size_mb} MB of database");
    let trigger = baselines::load_by_trigger(&db, &scratch.path().join("plain.db"))?;
    println!(
        "ingest: {:.1} s in {peak_mb:.0} MB; trigger-fed FTS5 {:.1} s, {:.1} s of it CPU; {:.1}x",
        ours_ms / 1000.0,
        trigger.wall_ms / 1000.0,
        trigger.cpu_ms / 1000.0,
        trigger.wall_ms / ours_ms
    );

    let tantivy = baselines::Tantivy::build(&db, &scratch.path().join("tantivy"))?;
    let groups = corpus::queries(&db)?;
    search::compare(&home, &db, &tantivy, &groups)?;
    live::measure(&home, &scratch.path().join("loading"), &file, &groups[0].cases[0].words)
}

fn link_chat(file: &Path, home: &Path) -> Result<()> {
    std::fs::create_dir_all(home.join("chat"))?;
    let link = home.join("chat").join(file.file_name().unwrap_or_default());
    Ok(std::os::unix::fs::symlink(file.canonicalize()?, link)?)
}

/// Runs `racelog index`, and returns its peak memory.
fn index(home: &Path) -> Result<f64> {
    let mut process = racelog(home).arg("index").spawn()?;
    let mut peak_mb = 0.0;
    while process.try_wait()?.is_none() {
        peak_mb = memory_mb(&process, "VmHWM").unwrap_or(peak_mb);
        std::thread::sleep(Duration::from_millis(10));
    }
    ensure!(process.wait()?.success(), "the file has problems");
    Ok(peak_mb)
}
