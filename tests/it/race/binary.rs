//! `.ibt` files, memory dumps and raw session text.

use serde_json::json;

use super::ibt::{Layout, Type};
use super::script::*;
use crate::harness::{Home, lines};

/// In Windows-1252, as the sim writes it.
const TEXT: &[u8] = b"---\nWeekendInfo:\n TrackDisplayName: Testring\n TrackLength: 1.0000 km\n SubSessionID: 42\n\n\
    SessionInfo:\n Sessions:\n - SessionNum: 0\n   SessionType: Race\n   ResultsPositions:\n\n\
    DriverInfo:\n DriverCarIdx: 1\n Drivers:\n - CarIdx: 1\n   UserName: Bj\xf6rn Birch\n   TeamName: - Team #1: \"B\"\n   CarNumber: \"07\"\n \
    - CarIdx: 0\n   UserName: Ana Alder\n   CarNumber: \"7\"\n - CarIdx: 2\n   UserName: Booth\n   IsSpectator: 1\n...\n";

fn layout(variables: &[(&str, Type, usize)]) -> Layout {
    Layout(variables.iter().map(|&(name, kind, count)| (name.into(), kind, count)).collect())
}

/// Car 07 from 100 s on: out of its stall, three laps, an incident and a reset.
fn ibt(rows_counted: bool) -> Vec<u8> {
    let layout = layout(&[
        ("SessionTime", Type::Double, 1),
        ("OnPitRoad", Type::Bool, 1),
        ("Lap", Type::Int, 1),
        ("LapDistPct", Type::Float, 1),
        ("LapLastLapTime", Type::Float, 1),
        ("PlayerCarMyIncidentCount", Type::Int, 1),
    ]);
    let rows: Vec<_> = times(100..170, 60)
        .map(|t| {
            let progress = if t < 169.0 { steady(t, -2.0).progress } else { 8.05 };
            let last_lap_s = [(119.5, 31.0), (139.5, -1.0), (159.5, 20.001), (999.0, 19.999)]
                .iter()
                .find(|shown| t < shown.0)
                .unwrap()
                .1;
            let points = if t < 150.0 { 1.0 } else { 3.0 };
            let in_pits = f64::from(!(102.0..169.0).contains(&t));
            match t {
                100.0 | 169.0 => layout.row(&[t, 0.0, 0.0, 0.0, last_lap_s, points]),
                _ => layout.row(&[
                    t,
                    in_pits,
                    progress.ceil(),
                    progress - progress.ceil() + 1.0,
                    last_lap_s,
                    points,
                ]),
            }
        })
        .collect();
    [
        layout.head(TEXT, START as i64 + 100, &[0], if rows_counted { rows.len() } else { 0 }),
        rows.concat(),
    ]
    .concat()
}

#[test]
fn an_ibt_file_is_followed_while_open_and_adds_nothing_when_closed() {
    let (home, open) = (Home::new(), ibt(false));
    for piece in open.chunks(open.len() / 3 + 1) {
        home.append("telemetry/stint.ibt", piece);
        home.index();
    }
    for _ in 0..2 {
        assert_eq!(
            home.sql("SELECT car, driver, lap, time_s FROM laps"),
            ["07|Björn Birch|7|20.001", "07|Björn Birch|8|19.999"]
        );
        assert_eq!(
            home.sql("SELECT at, kind FROM events ORDER BY at"),
            [format!("{}|incident", iso(150.0)), format!("{}|tow", iso(168.9))]
        );
        home.put("telemetry/stint.ibt", ibt(true));
        home.index();
    }
}

#[test]
fn frames_beat_an_ibt_file_but_keep_its_incidents() {
    let home = Home::new();
    home.put("telemetry/a.ibt", ibt(true));
    home.put(
        "telemetry/b.jsonl",
        lines(recording(100..180, 1, |t| [steady(t, -5.0), steady(t, -2.0)])),
    );
    home.index();
    assert_eq!(home.count("sessions"), 1);
    assert_eq!(home.sql("SELECT DISTINCT time_s FROM laps WHERE car = '07'"), ["20"]);
    assert_eq!(home.sql("SELECT kind FROM events WHERE car = '07'"), ["incident"]);
    assert_eq!(home.call("get_live_snapshot", json!({}))["source"], "frames");
}

#[test]
fn a_dump_is_read_at_its_highest_tick_whatever_its_name() {
    let layout = layout(&[
        ("SessionTime", Type::Double, 1),
        ("CarIdxLap", Type::Int, 72),
        ("CarIdxLapDistPct", Type::Float, 72),
    ]);
    let row = |ahead: f64| {
        layout.row(&[&[9.0, 5.0, 4.0], &[-1.0; 70][..], &[ahead, 0.98], &[-1.0; 70]].concat())
    };
    let head = layout.head(&[TEXT, &[0; 99]].concat(), 0, &[7, 9, 8], 0);
    let home = Home::new();
    home.put("telemetry/memory.ibt", [head, row(0.5), row(0.02), row(0.6)].concat());
    home.index();
    let pairs = home.call("get_current_battle", json!({"top_n_pairs": 5, "max_distance_m": 2000}))
        ["pairs"]
        .take();
    assert_eq!(
        (each(&pairs, "distance_m"), each(&pairs, "for_position")),
        (json!([40.0]), json!([true]))
    );
    assert_eq!((&pairs[0]["focus_car"], &pairs[0]["relation"]), (&json!("07"), &json!("ahead")));
}

#[test]
fn raw_session_text_gives_a_roster() {
    let text = encoding_rs::WINDOWS_1252.decode(TEXT).0;
    for content in [text.replace('\n', "\r\n"), lines([json!({"yaml": text})])] {
        let home = Home::new();
        home.put("telemetry/session", content);
        home.index();
        assert_eq!(
            home.call("get_roster", json!({}))["drivers"],
            json!([{"CarIdx": 1, "car": "07", "name": "Björn Birch", "team": "- Team #1: \"B\""}, {"CarIdx": 0, "car": "7", "name": "Ana Alder"}])
        );
    }
}

#[test]
fn a_cut_or_absurd_header_is_one_problem() {
    let (home, sound) = (Home::new(), ibt(true));
    home.put("telemetry/cut.ibt", &sound[..500]);
    // The text's length, the variable count, the buffer count, the row length and a variable's offset.
    for at in [16, 24, 32, 36, 148] {
        let mut damaged = sound.clone();
        damaged[at..at + 4].copy_from_slice(&i32::MAX.to_le_bytes());
        home.put(&format!("telemetry/{at}.ibt"), damaged);
    }
    home.fails(&["index"]);
    assert_eq!(home.sql("SELECT count(*), count(DISTINCT path) FROM problems"), ["6|6"]);
    assert_eq!(home.count("sessions"), 0);
}
