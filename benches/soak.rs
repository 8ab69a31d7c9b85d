//! A 24-hour race of 60 cars with a million messages, fed fast while 32 clients ask questions.
//!
//!     cargo bench --bench soak -- [HOURS]

#[path = "common/cpu.rs"]
mod cpu;
#[path = "common/daemon.rs"]
mod daemon;

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::json;

use cpu::thread_cpu_ms;
use daemon::{Client, Daemon, memory_mb, percentile, racelog, timed};

const CLIENTS: usize = 32;
/// Each client rests this long between questions.
const THINKING: Duration = Duration::from_millis(100);
const CHAT_PER_MINUTE: &str = "700";
const IDLE_FILES: usize = 10_000;
const IDLE_SPELL: Duration = Duration::from_secs(60);

/// What the simulator wrote.
#[derive(Deserialize)]
struct Tally {
    frames: i64,
    chat_messages: i64,
    laps: i64,
    pit_stops: i64,
}

fn main() -> Result<()> {
    let hours = std::env::args().skip(1).find(|argument| !argument.starts_with("--"));
    let hours: u32 = hours.map_or(Ok(24), |hours| hours.parse())?;
    soak(tempfile::tempdir()?.path(), hours)?;
    idle(tempfile::tempdir()?.path())
}

fn soak(home: &Path, hours: u32) -> Result<()> {
    let daemon = Daemon::start(home)?;
    let done = AtomicBool::new(false);
    let (fed, timings) = std::thread::scope(|scope| {
        let done = &done;
        let clients: Vec<_> =
            (0..CLIENTS).map(|n| scope.spawn(move || ask(home, n, done))).collect();
        let fed = timed(|| feed(home, hours, &daemon));
        done.store(true, Ordering::Relaxed);
        let joined =
            clients.into_iter().map(|client| client.join().ok().context("a client panicked")?);
        (fed, joined.collect::<Result<Vec<_>>>())
    });
    let ((tally, memory), took_ms) = fed?;

    println!("{hours} hours and {} frames in {:.0} s", tally.frames, took_ms / 1000.0);
    let quarter = |n: usize| &memory[memory.len() * n / 4..memory.len() * (n + 1) / 4];
    let quarters = [0, 1, 2, 3].map(|n| quarter(n).iter().copied().fold(0.0, f64::max));
    let peak = memory_mb(&daemon.0, "VmHWM").context("the daemon has died")?;
    println!("memory: peak {peak:.0} MB; by quarter of the run {quarters:.0?}");
    println!("database: {} MB", home.join("racelog.db").metadata()?.len() / 1_000_000);

    let mut by_tool: BTreeMap<_, Vec<f64>> = BTreeMap::new();
    timings?.into_iter().flatten().for_each(|(tool, ms)| by_tool.entry(tool).or_default().push(ms));
    println!("\n| Tool | Calls | p50, ms | p95, ms | p99, ms |\n|---|---|---|---|---|");
    for (tool, mut ms) in by_tool {
        let [p50, p95, p99] = [0.5, 0.95, 0.99].map(|share| percentile(&mut ms, share));
        println!("| `{tool}` | {} | {p50:.1} | {p95:.1} | {p99:.1} |", ms.len());
    }
    compare_counts(home, &tally)
}

/// Returns once the daemon has caught up, with its memory at each moment along the way.
fn feed(home: &Path, hours: u32, daemon: &Daemon) -> Result<(Tally, Vec<f64>)> {
    let mut simulate = racelog(home);
    simulate.arg("simulate").arg(home).args(["--cars", "60", "--chat-per-minute", CHAT_PER_MINUTE]);
    let mut writer =
        simulate.args(["--minutes", &(hours * 60).to_string()]).stdout(Stdio::piped()).spawn()?;
    let mut client = Client::connect(home)?;
    let (mut memory, mut quiet_checks) = (Vec::new(), 0);
    while quiet_checks < 4 {
        sleep(Duration::from_millis(250));
        memory.extend(memory_mb(&daemon.0, "VmRSS"));
        let quiet = writer.try_wait()?.is_some()
            && client.tool("get_status", &json!({}))?["behind"]["files"] == 0;
        quiet_checks = if quiet { quiet_checks + 1 } else { 0 };
    }
    Ok((serde_json::from_slice(&writer.wait_with_output()?.stdout)?, memory))
}

fn ask(home: &Path, first: usize, done: &AtomicBool) -> Result<Vec<(&'static str, f64)>> {
    let questions = [
        ("get_live_snapshot", json!({})),
        ("get_current_battle", json!({"top_n_pairs": 3})),
        ("summarize_recent_events", json!({})),
        ("get_fastest_practice", json!({})),
        ("search_chat", json!({"query": "lap"})),
        ("search_corpus", json!({"query": "contact penalty"})),
        ("get_recent_chat_messages", json!({})),
    ];
    let mut client = Client::connect(home)?;
    let mut timings = Vec::new();
    for (tool, arguments) in questions.iter().cycle().skip(first) {
        if done.load(Ordering::Relaxed) {
            break;
        }
        timings.push((*tool, timed(|| client.tool(tool, arguments))?.1));
        sleep(THINKING);
    }
    Ok(timings)
}

fn compare_counts(home: &Path, tally: &Tally) -> Result<()> {
    let db = rusqlite::Connection::open(home.join("racelog.db"))?;
    let mut equal = true;
    println!("\n| Rows | Written | Stored |\n|---|---|---|");
    for (rows, written) in [
        ("chat_messages", tally.chat_messages),
        ("laps", tally.laps),
        ("pit_stops WHERE lane_s IS NOT NULL", tally.pit_stops),
        ("problems", 0),
    ] {
        let stored: i64 =
            db.query_row(&format!("SELECT count(*) FROM {rows}"), [], |row| row.get(0))?;
        println!("| `{rows}` | {written} | {stored} |");
        equal &= stored == written;
    }
    ensure!(equal, "what was stored is not what was written");
    Ok(())
}

fn idle(home: &Path) -> Result<()> {
    for n in 0..IDLE_FILES {
        let folder = home.join(format!("chat/{}", n / 100));
        std::fs::create_dir_all(&folder)?;
        std::fs::write(
            folder.join(format!("{n}.csv")),
            format!("time,author,text\n2026-03-14 20:00:00,ann,{n}\n"),
        )?;
    }
    ensure!(racelog(home).arg("index").status()?.success());
    let daemon = Daemon::start(home)?;
    sleep(Duration::from_secs(2));
    let (started, before) = (Instant::now(), cpu_s(&daemon)?);
    sleep(IDLE_SPELL);
    let share = (cpu_s(&daemon)? - before) / started.elapsed().as_secs_f64();
    println!("\nidle with {IDLE_FILES} files: {:.2}% of one core", share * 100.0);
    Ok(())
}

fn cpu_s(daemon: &Daemon) -> Result<f64> {
    let threads = std::fs::read_dir(format!("/proc/{}/task", daemon.0.id()))?;
    threads.map(|thread| Ok(thread_cpu_ms(&thread?.path())? / 1000.0)).sum()
}
