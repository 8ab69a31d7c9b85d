//! A database written by any release opens, whole, in this one.
//!
//! `tests/formats/N.db` is a backup of a short simulated race, made by a release of format N.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::harness::Home;

const SCHEMA: &str = "SELECT type, name, sql FROM sqlite_schema ORDER BY name";
const STABLE_ROWS: [&str; 6] = [
    "SELECT id, username, message, channel, ts_iso, day, removed FROM chat_messages ORDER BY id",
    "SELECT id, track, type, started_at FROM sessions ORDER BY id",
    "SELECT session_id, car, driver, lap, time_s FROM laps ORDER BY 1, 2, 4",
    "SELECT session_id, car, entered_at, lane_s FROM pit_stops ORDER BY 1, 2, 3",
    "SELECT id, session_id, at, kind, text FROM events ORDER BY id",
    "SELECT rulebook, clause, title, text FROM clauses ORDER BY 1, 2",
];

#[test]
fn every_format_upgrades_to_a_fresh_schema_with_its_rows() {
    let fresh = Home::new();
    fresh.index();
    let latest: u32 = fresh.sql("PRAGMA user_version")[0].parse().unwrap();
    for format in 1..=latest {
        let saved =
            Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/formats/{format}.db"));
        let (before, after) = (Home::new(), Home::new());
        fs::copy(&saved, before.path("racelog.db")).unwrap();
        // Restoring upgrades it without a scan, which would drop the rules of a folder that is gone.
        after.ok(&["restore", saved.to_str().unwrap()]);

        assert_eq!(after.sql(SCHEMA), fresh.sql(SCHEMA), "format {format}");
        for query in STABLE_ROWS {
            assert!(!before.sql(query).is_empty(), "format {format}: {query}");
            assert_eq!(after.sql(query), before.sql(query), "format {format}: {query}");
        }
        after.assert_sound();
        assert_eq!(
            after.call("get_live_snapshot", json!({}))["leaderboard"].as_array().unwrap().len(),
            4
        );
        assert_eq!(after.call("search_chat", json!({"query": "okland penalty"}))["match"], "all");
    }
}
