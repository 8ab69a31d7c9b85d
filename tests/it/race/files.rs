//! However a recording is cut, copied, ordered or read again, it gives the same rows.

use std::fs::{self, File};
use std::time::SystemTime;

use serde_json::{Value, json};

use super::script::*;
use crate::harness::{Home, eventually, lines};

/// A simulated race with stops, a contact and a tow, as its lines.
fn simulated() -> Vec<String> {
    let home = Home::new();
    let folder = home.path("race");
    home.ok(&["simulate", folder.to_str().unwrap(), "--cars", "8", "--minutes", "10", "--hz", "2"]);
    let file = fs::read_dir(folder.join("telemetry")).unwrap().next().unwrap().unwrap();
    fs::read_to_string(file.path()).unwrap().split_inclusive('\n').map(Into::into).collect()
}

/// Everything that a user can see of the race.
pub fn contents(home: &Home) -> Vec<String> {
    let queries = [
        "SELECT id, track, type, started_at, ended_at, cars FROM sessions ORDER BY id",
        "SELECT * FROM laps ORDER BY session_id, car, lap",
        "SELECT id, session_id, at, text, facts FROM events ORDER BY at, id",
        "SELECT id FROM events_fts('lap') ORDER BY id",
        "SELECT * FROM problems",
    ];
    let mut rows: Vec<_> = queries.iter().flat_map(|query| home.sql(query)).collect();
    for tool in ["get_live_snapshot", "get_session_history"] {
        for arguments in [json!({}), json!({"at": iso(200.2)})] {
            let mut answer = home.call(tool, arguments);
            answer["generated_at"].take();
            rows.push(answer.to_string());
        }
    }
    rows
}

/// Indexes after each file, so that they are read in this order.
pub fn read_in_order(files: &[&str]) -> Home {
    let home = Home::new();
    for (n, content) in files.iter().enumerate() {
        home.put(&format!("telemetry/{n}.jsonl"), content);
        home.run(&["index"]);
    }
    home
}

#[test]
fn a_restart_at_any_byte_gives_the_same_rows() {
    let race = simulated().concat();
    let (unbroken, home) = (read_in_order(&[&race]), Home::new());
    assert!(unbroken.count("pit_stops") > 0 && unbroken.count("laps") > 20);
    for piece in race.as_bytes().chunks(race.len() / 41) {
        home.append("telemetry/race.jsonl", piece);
        home.index();
    }
    assert_eq!(contents(&home), contents(&unbroken));
    let fields = "SELECT session_s, cars FROM fields WHERE source = 1 ORDER BY session_s";
    assert_eq!(home.sql(fields), unbroken.sql(fields));
}

#[test]
fn the_order_of_a_sessions_files_changes_nothing() {
    let race = simulated();
    let want = contents(&read_in_order(&[&race.concat()]));
    // Only the first has the session text at its top, and the second lasts two seconds.
    let pieces = [&race[..300], &race[300..304], &race[304..700], &race[700..]].map(<[_]>::concat);
    for order in [[0, 1, 2, 3], [3, 2, 1, 0], [0, 2, 3, 1], [2, 0, 3, 1]] {
        assert_eq!(contents(&read_in_order(&order.map(|n| pieces[n].as_str()))), want, "{order:?}");
    }
    let overlapping = [race[..800].concat(), race[500..].concat()];
    assert_eq!(contents(&read_in_order(&[&overlapping[1], &overlapping[0]])), want);
    let (texts, frames): (Vec<_>, Vec<_>) =
        race.iter().cloned().partition(|line| line.contains("session_info"));
    assert_eq!(contents(&read_in_order(&[&frames.concat(), &texts.concat()])), want);
}

#[test]
fn a_copy_adds_nothing_and_a_rebuild_keeps_ids_and_the_rows_of_files_that_are_gone() {
    let race = simulated();
    let (first, second) = (race[..600].concat(), race[600..].concat());
    let home = read_in_order(&[&first, &second]);
    let (want, fields) = (contents(&home), home.count("fields"));
    home.put("telemetry/copy.jsonl", &first);
    home.index();
    assert_eq!((contents(&home), home.count("fields")), (want.clone(), fields));

    for gone in ["0.jsonl", "1.jsonl"] {
        fs::remove_file(home.path(&format!("telemetry/{gone}"))).unwrap();
        home.index();
        // As an older release might have got it wrong. Only the copy has this lap now.
        let db = rusqlite::Connection::open(home.path("racelog.db")).unwrap();
        db.execute("UPDATE race_laps SET time_s = 1 WHERE lap = 1", []).unwrap();
        db.execute("INSERT INTO events_fts (events_fts, rank) VALUES ('integrity-check', 1)", [])
            .unwrap();
        drop(db);
        home.ok(&["index", "--rebuild"]);
        assert_eq!(contents(&home), want, "without {gone}");
    }
}

#[test]
fn a_pruned_session_stays_away() {
    let home = indexed(recording(0..50, 1, |t| [steady(t, 1.0)]));
    home.ok(&["prune", "--before", "2026-03-15"]);
    home.ok(&["index", "--rebuild"]);
    assert_eq!(["sessions", "laps", "events", "fields"].map(|table| home.count(table)), [0; 4]);
}

fn offline(seconds: std::ops::Range<u32>, later_s: f64) -> String {
    let mut records = recording(seconds.clone(), 1, |t| [steady(t, 1.0)]);
    records[0] = with(records[0].take(), "/WeekendInfo/SubSessionID", 0);
    lines(records.into_iter().map(|mut record| {
        record["timestamp"] = json!(record["timestamp"].as_f64().unwrap() + later_s);
        record
    }))
}

#[test]
fn offline_files_are_one_session_until_it_is_restarted() {
    let (first, paused, restarted) =
        (offline(0..70, 0.0), offline(100..170, 30.0), offline(0..70, 210.0));
    let home = read_in_order(&[&first, &paused, &restarted]);
    assert_eq!(
        home.sql("SELECT count(*) FROM laps GROUP BY session_id ORDER BY session_id"),
        ["6", "3"]
    );
    assert_eq!(contents(&read_in_order(&[&restarted, &paused, &first])), contents(&home));
    assert_eq!(read_in_order(&[&(first + &restarted)]).count("sessions"), 2);
}

#[test]
fn records_without_a_time_take_a_neighbours_or_the_files() {
    let incident = |total| json!({"car_idx": 1, "delta": 1, "total": total});
    let timed = |t: f64| json!({"caution": false, "timestamp": iso(t)});
    let home = indexed([incident(1), timed(5.0), incident(2), timed(9.0)]);
    assert_eq!(home.sql("SELECT at FROM events"), [iso(5.0), iso(5.0)]);

    let home = Home::new();
    let bare_frames = recording(0..50, 1, |t| [steady(t, 1.0)])
        .into_iter()
        .map(|mut record| record["data"].take());
    let text = lines(bare_frames.chain([incident(1)]));
    for (name, age_s) in [("a", 0), ("copy", 86_400)] {
        let date = SystemTime::UNIX_EPOCH + std::time::Duration::from_secs(START as u64 + age_s);
        File::open(home.put(&format!("telemetry/{name}"), &text))
            .unwrap()
            .set_modified(date)
            .unwrap();
        home.index();
        assert_eq!(home.sql("SELECT DISTINCT ended_at FROM sessions"), [iso(0.0)]);
        assert_eq!((home.count("laps"), home.sentences("incident").len()), (2, 1));
    }
}

#[test]
fn bad_records_are_reported_or_ridden_out() {
    let clean = recording(0..70, 1, |t| [steady(t, 1.0), steady(t, 3.0)]);
    let mut text: Vec<_> = clean.iter().map(|record| format!("{record}\n")).collect();
    text[10] = text[10].replace("\"SessionNum\"", "\"AirTemp\":NaN,\"SessionNum\"");
    text[12] = lines([with(clean[12].clone(), "/CarIdxTrackSurface", json!([3]))]);
    let strays = [
        "{\"subject\": \"irsdk.frame\", \"data\": {\n".into(),
        lines([with(clean[30].clone(), "/SessionTime", Value::Null)]),
        lines([json!({"subject": "iracing.weather", "data": {}})]),
        lines([clean[5].clone()]),
        lines([with(clean[30].clone(), "/SessionTime", 3000)]),
    ];
    text.splice(31..31, strays);
    let home = read_in_order(&[&text.concat()]);
    assert_eq!(home.sql("SELECT line FROM problems ORDER BY line"), ["32", "33", "34"]);
    let laps = "SELECT car, lap, time_s FROM laps";
    assert_eq!(home.sql(laps), indexed(clean).sql(laps));
    assert_eq!(home.call("get_live_snapshot", json!({}))["as_of"], iso(69.0));
}

#[test]
fn frames_without_a_session_text_wait_for_one() {
    let records = recording(0..50, 1, |t| [steady(t, 1.0)]);
    let home = read_in_order(&[&lines(records[1..].to_vec())]);
    assert!(
        home.sql("SELECT message FROM problems")[0]
            .starts_with("50 frames have no irsdk.session_info")
    );
    home.append("telemetry/0.jsonl", lines([info(50.0)]));
    home.index();
    assert_eq!((home.count("problems"), home.count("laps")), (0, 2));

    for (frames, text) in [("a", "b"), ("b", "a")] {
        let home = Home::new();
        home.put(&format!("telemetry/{frames}"), lines(records[1..].to_vec()));
        home.put(&format!("telemetry/{text}"), lines([info(0.0)]));
        home.index();
        assert_eq!(home.count("laps"), 2);
    }
}

#[test]
fn appended_frames_are_live_whatever_the_sims_clock_says() {
    let home = indexed(recording(0..2, 1, |t| [steady(t, 1.0)]));
    let _daemon = home.serve();
    let mut client = home.mcp();
    assert_eq!(client.tool("get_live_snapshot", json!({}))["stale"], true);
    let mut later = times(2..3000, 1);
    let stale_after_a_frame = || {
        let t = later.next().unwrap();
        home.append("telemetry/race.jsonl", lines([frame(t, &[steady(t, 1.0)])]));
        client.tool("get_live_snapshot", json!({}))["stale"].take()
    };
    eventually(stale_after_a_frame, false);
    let offset_s = client.tool("get_status", json!({}))["sim_clock_offset_s"].as_f64().unwrap();
    let now_s = jiff::Timestamp::now().as_second() as f64;
    assert!((offset_s - (START - now_s)).abs() < 3600.0, "{offset_s}");
}
