//! Small scripted races, on a 1 km track where a steady lap takes 20 s.

use std::ops::Range;

use serde_json::{Value, json};

use crate::harness::{Home, lines};

/// 2026-03-14T20:00:00Z, when SessionTime is 0.
pub const START: f64 = 1_773_518_400.0;
pub const LAP_S: f64 = 20.0;
/// By slot. The slot after these is the pace car's.
pub const DRIVERS: [(&str, &str); 3] =
    [("7", "Ana Alder"), ("07", "Björn Birch"), ("070", "Cy Cedar")];

pub fn iso(session_s: f64) -> String {
    format!(
        "{:.3}",
        jiff::Timestamp::from_millisecond(((START + session_s) * 1000.0).round() as i64).unwrap()
    )
}

#[derive(Clone, Copy)]
pub struct Car {
    /// In laps from the line.
    pub progress: f64,
    pub surface: i32,
    pub on_pit_road: bool,
    /// Added to the lap counter, to make it turn early or late.
    pub counter_error: f64,
    pub position: u32,
    pub last_lap_s: Option<f64>,
    pub flags: u32,
}

pub fn at(progress: f64) -> Car {
    Car {
        progress,
        surface: 3,
        on_pit_road: false,
        counter_error: 0.0,
        position: 0,
        last_lap_s: None,
        flags: 0,
    }
}

/// At a steady pace, `behind_s` behind a car that is at the line at time 0.
pub fn steady(t: f64, behind_s: f64) -> Car {
    at((t - behind_s) / LAP_S)
}

/// Follows straight lines between (time, progress) points, and goes on steadily after the last.
pub fn along(t: f64, points: &[(f64, f64)]) -> Car {
    let last = points[points.len() - 1];
    at(match points.windows(2).find(|pair| t < pair[1].0) {
        Some(&[(t0, p0), (t1, p1)]) => p0 + (p1 - p0) * (t - t0) / (t1 - t0),
        _ => last.1 + (t - last.0) / LAP_S,
    })
}

impl Car {
    pub fn during(self, t: f64, times: Range<f64>, surface: i32, on_pit_road: bool) -> Self {
        if times.contains(&t) { Self { surface, on_pit_road, ..self } } else { self }
    }

    pub fn off(self, t: f64, times: Range<f64>) -> Self {
        self.during(t, times, 0, false)
    }

    pub fn absent(self, t: f64, times: Range<f64>) -> Self {
        self.during(t, times, -1, false)
    }

    pub fn in_lane(self, t: f64, times: Range<f64>) -> Self {
        self.during(t, times, 2, true)
    }

    pub fn in_stall(self, t: f64, times: Range<f64>) -> Self {
        self.during(t, times, 1, true)
    }
}

/// The session text of a race at Testring, which is subsession 42.
pub fn info(t: f64) -> Value {
    let driver = |(idx, (car, name)): (usize, &(&str, &str))| json!({"CarIdx": idx, "UserName": name, "CarNumber": car, "CarClassID": 1, "TeamIncidentCount": -1});
    let mut drivers: Vec<_> = DRIVERS.iter().enumerate().map(driver).collect();
    drivers.insert(
        0,
        json!({"CarIdx": 3, "UserName": "Pace Car", "CarNumber": "0", "CarIsPaceCar": 1}),
    );
    json!({"subject": "irsdk.session_info", "timestamp": START + t, "data": {
        "WeekendInfo": {"TrackDisplayName": "Testring", "TrackLength": "1.00 km", "SubSessionID": 42},
        "SessionInfo": {"Sessions": [{"SessionNum": 0, "SessionType": "Race"}]},
        "DriverInfo": {"Drivers": drivers},
    }})
}

/// Changes the value at a JSON Pointer under a record's `data`, adding its last key if need be.
pub fn with(mut record: Value, pointer: &str, value: impl Into<Value>) -> Value {
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    record["data"].pointer_mut(parent).unwrap()[key] = value.into();
    record
}

pub fn frame(t: f64, cars: &[Car]) -> Value {
    let column = |value: fn(&Car) -> Value| -> Vec<Value> {
        cars.iter().map(|car| if car.surface < 0 { json!(-1) } else { value(car) }).collect()
    };
    json!({"subject": "irsdk.frame", "timestamp": START + t, "data": {
        "SessionTime": t, "SessionNum": 0, "SessionState": 4, "SessionFlags": 0x1004_0000,
        "CarIdxLapCompleted": column(|car| json!(car.progress.floor() + car.counter_error)),
        "CarIdxLapDistPct": column(|car| json!(car.progress - car.progress.floor())),
        "CarIdxTrackSurface": column(|car| json!(car.surface)),
        "CarIdxOnPitRoad": cars.iter().map(|car| car.on_pit_road).collect::<Vec<_>>(),
        "CarIdxPosition": cars.iter().map(|car| car.position).collect::<Vec<_>>(),
        "CarIdxLastLapTime": cars.iter().map(|car| car.last_lap_s).collect::<Vec<_>>(),
        "CarIdxSessionFlags": cars.iter().map(|car| car.flags).collect::<Vec<_>>(),
    }})
}

pub fn times(seconds: Range<u32>, hz: u32) -> impl Iterator<Item = f64> {
    (seconds.start * hz..seconds.end * hz).map(move |tick| f64::from(tick) / f64::from(hz))
}

/// The session text, then frames.
pub fn recording<const N: usize>(
    seconds: Range<u32>,
    hz: u32,
    cars: impl Fn(f64) -> [Car; N],
) -> Vec<Value> {
    [info(seconds.start.into())]
        .into_iter()
        .chain(times(seconds, hz).map(|t| frame(t, &cars(t))))
        .collect()
}

pub fn indexed(records: impl IntoIterator<Item = Value>) -> Home {
    let home = Home::new();
    home.put("telemetry/race.jsonl", lines(records));
    home.index();
    home
}

impl Home {
    pub fn sentences(&self, kind: &str) -> Vec<String> {
        self.sql(&format!("SELECT text FROM events WHERE kind = '{kind}' ORDER BY at, text"))
    }

    pub fn snapshot_at(&self, session_s: f64) -> Value {
        self.call("get_live_snapshot", json!({"at": iso(session_s)}))
    }
}

/// One field of each item of a JSON array.
pub fn each(items: &Value, key: &str) -> Value {
    items.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}
