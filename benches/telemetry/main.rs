//! Telemetry ingest, size, memory and tool latency, each beside its baseline.
//!
//! `cargo bench --bench telemetry`. It needs `python3` with pyirsdk, and 1 GB of temporary space.

#[path = "../common/daemon.rs"]
mod daemon;
#[path = "../../tests/it/race/ibt.rs"]
mod ibt;

use std::fs::{self, File};
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use daemon::{Client, Daemon, memory_mb, percentile, racelog, timed};
use ibt::{Layout, Type};
use serde_json::{Value, json};
use tempfile::TempDir;

const MINUTES: u32 = 30;
const RUNS: usize = 3;
const CALLS: usize = 200;
const LIVE_FRAMES: usize = 300;
const PATIENCE: Duration = Duration::from_secs(10);

fn main() -> Result<()> {
    let short = recording(MINUTES)?;
    let long = recording(10 * MINUTES)?;
    println!("\n{:<26} {:>10} {:>10} {:>6}", "median ms", "30 min", "300 min", "ratio");
    for ((name, short_ms), (_, long_ms)) in
        latencies(short.path())?.into_iter().zip(latencies(long.path())?)
    {
        println!("{name:<26} {short_ms:>10.2} {long_ms:>10.2} {:>6.1}", long_ms / short_ms);
    }
    live(short.path())?;
    hour_long_ibt()
}

/// The least of several runs, since other work on the machine only ever adds time.
fn best_of(runs: usize, mut run: impl FnMut() -> Result<f64>) -> Result<f64> {
    (0..runs).try_fold(f64::INFINITY, |best, _| Ok(best.min(run()?)))
}

fn python(kind: &str, file: &Path, variables: &[&str]) -> Result<f64> {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/telemetry/baselines.py");
    let done = Command::new("python3").args([script, kind]).arg(file).args(variables).output()?;
    ensure!(done.status.success(), "{}", String::from_utf8_lossy(&done.stderr));
    Ok(String::from_utf8(done.stdout)?.trim().parse()?)
}

fn database_files(home: &Path) -> impl Iterator<Item = PathBuf> {
    ["", "-wal", "-shm"]
        .map(|end| home.join(format!("racelog.db{end}")))
        .into_iter()
        .filter(|file| file.exists())
}

/// Indexes into a new database. Returns the milliseconds and the peak MB of memory.
fn index(home: &Path) -> Result<(f64, f64)> {
    database_files(home).try_for_each(fs::remove_file)?;
    let (peak_mb, ms) = timed(|| {
        let (mut process, mut peak_mb) =
            (racelog(home).arg("index").stderr(Stdio::null()).spawn()?, 0.0);
        loop {
            peak_mb = memory_mb(&process, "VmHWM").unwrap_or(peak_mb);
            if let Some(status) = process.try_wait()? {
                ensure!(status.success(), "index failed");
                return Ok(peak_mb);
            }
            sleep(Duration::from_millis(2));
        }
    })?;
    Ok((ms, peak_mb))
}

fn telemetry_file(home: &Path) -> Result<PathBuf> {
    Ok(fs::read_dir(home.join("telemetry"))?.next().context("no recording")??.path())
}

/// Simulates and indexes a race of 60 cars at 10 Hz.
fn recording(minutes: u32) -> Result<TempDir> {
    let folder = TempDir::new()?;
    let home = folder.path();
    let made = racelog(home)
        .arg("simulate")
        .arg(home)
        .args(["--cars", "60", "--minutes", &minutes.to_string()])
        .status()?;
    ensure!(made.success(), "simulate failed");
    ["chat", "rules"].iter().try_for_each(|other| fs::remove_dir_all(home.join(other)))?;
    let (file, runs, mut peak_mb) =
        (telemetry_file(home)?, if minutes == MINUTES { RUNS } else { 1 }, 0.0);
    let baseline_ms = best_of(runs, || python("json", &file, &[]))?;
    let ms = best_of(runs, || {
        let ms;
        (ms, peak_mb) = index(home)?;
        Ok(ms)
    })?;
    let megabytes = |file: PathBuf| file.metadata().map_or(0.0, |file| file.len() as f64 / 1e6);
    println!(
        "{minutes} minutes, {:.0} MB: index {ms:.0} ms, json.loads {baseline_ms:.0} ms ({:.1}x); database {:.1} MB; memory {peak_mb:.0} MB",
        megabytes(file),
        baseline_ms / ms,
        database_files(home).map(megabytes).sum::<f64>()
    );
    Ok(folder)
}

/// Through the socket, at moments spread over the last ten minutes but two.
fn latencies(home: &Path) -> Result<Vec<(&'static str, f64)>> {
    let _daemon = Daemon::start(home)?;
    let mut client = Client::connect(home)?;
    let newest = client.tool("get_live_snapshot", &json!({}))?;
    let end: jiff::Timestamp = newest["as_of"].as_str().context("no data")?.parse()?;
    let tools = [
        ("get_live_snapshot", json!({})),
        ("get_current_battle", json!({"top_n_pairs": 3, "max_distance_m": 500})),
        ("get_fastest_practice", json!({})),
        ("get_roster", json!({})),
        ("get_session_history", json!({})),
        ("get_car", json!({"car": newest["leaderboard"][9]["car"]})),
        ("summarize_recent_events", json!({})),
    ];
    let median = |(name, mut arguments): (&'static str, Value)| {
        let call = |nth| {
            arguments["at"] = json!(end - Duration::from_secs(120 + 3 * nth as u64));
            Ok(timed(|| client.tool(name, &arguments))?.1)
        };
        Ok((name, percentile(&mut (0..CALLS).map(call).collect::<Result<Vec<_>>>()?, 0.5)))
    };
    tools.into_iter().map(median).collect()
}

/// Appends frames one at a time, each as soon as the one before is in an answer.
fn live(recorded: &Path) -> Result<()> {
    let folder = TempDir::new()?;
    let home = folder.path();
    let _daemon = Daemon::start(home)?;
    let mut client = Client::connect(home)?;
    let mut file = File::create(home.join("telemetry/live.jsonl"))?;
    let mut waits = Vec::new();
    for line in BufReader::new(File::open(telemetry_file(recorded)?)?).lines().take(LIVE_FRAMES) {
        let line = line? + "\n";
        let record: Value = serde_json::from_str(&line)?;
        let made_ms = (record["timestamp"].as_f64().context("no timestamp")? * 1000.0).round();
        let as_of = format!("{:.3}", jiff::Timestamp::from_millisecond(made_ms as i64)?);
        let ((), ms) = timed(|| {
            let started = Instant::now();
            file.write_all(line.as_bytes())?;
            while record["subject"] == "irsdk.frame"
                && client.tool("get_session_history", &json!({}))?["as_of"] != as_of
            {
                ensure!(started.elapsed() < PATIENCE, "the frame never appeared");
            }
            Ok(())
        })?;
        waits.push(ms);
    }
    println!(
        "\nfrom appending a frame to an answer with it: median {:.1} ms",
        percentile(&mut waits, 0.5)
    );
    Ok(())
}

/// One car lapping for an hour at 60 Hz, in rows as wide as a current sim's.
fn hour_long_ibt() -> Result<()> {
    const ROWS: usize = 3600 * 60;
    const VARIABLES: usize = 274;
    const LAP_S: f64 = 91.7;
    const TEXT: &[u8] = b"WeekendInfo:\n TrackLength: 4 km\nDriverInfo:\n DriverCarIdx: 0\n Drivers:\n - CarIdx: 0\n";
    let named = |kind, names: &'static str| names.split(' ').map(move |name| (name, kind));
    let used: Vec<_> = named(Type::Double, "SessionTime")
        .chain(named(Type::Float, "LapDistPct LapLastLapTime"))
        .chain(named(Type::Int, "Lap LapCompleted PlayerTrackSurface SessionState SessionNum SessionFlags SessionLapsRemainEx PaceMode"))
        .chain(named(Type::Int, "PlayerCarIdx PlayerCarPosition PlayerCarMyIncidentCount PlayerCarTeamIncidentCount"))
        .chain(named(Type::Float, "LapBestLapTime SessionTimeRemain AirTemp TrackTempCrew AirPressure AirDensity FogLevel Precipitation"))
        .chain(named(Type::Bool, "OnPitRoad PitsOpen"))
        .collect();
    let unused = (used.len()..VARIABLES).map(|n| (format!("Other{n}"), Type::Float, 1));
    let layout =
        Layout(used.iter().map(|&(name, kind)| (name.into(), kind, 1)).chain(unused).collect());

    let folder = TempDir::new()?;
    let path = folder.path().join("telemetry/hour.ibt");
    fs::create_dir(folder.path().join("telemetry"))?;
    let mut file = BufWriter::new(File::create(&path)?);
    file.write_all(&layout.head(TEXT, 1_773_518_400, &[0], ROWS))?;
    for t in (0..ROWS).map(|row| row as f64 / 60.0) {
        let (laps, fraction) = ((t / LAP_S).floor(), (t / LAP_S).fract());
        file.write_all(&layout.row(&[
            t,
            fraction,
            LAP_S + laps / 1000.0,
            laps + 1.0,
            laps,
            3.0,
            4.0,
        ]))?;
    }
    file.flush()?;

    let names: Vec<_> = used.iter().map(|&(name, _)| name).collect();
    let baseline_ms = best_of(RUNS, || python("ibt", &path, &names))?;
    let ms = best_of(RUNS, || Ok(index(folder.path())?.0))?;
    println!(
        "an hour of .ibt, {} MB: index {ms:.0} ms, pyirsdk on the same {} variables {baseline_ms:.0} ms ({:.1}x)",
        path.metadata()?.len() / 1_000_000,
        names.len(),
        baseline_ms / ms
    );
    Ok(())
}
