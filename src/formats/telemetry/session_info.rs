//! The parts of the sim's session tree that racelog uses.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use super::loose::{boolean, car_idx, count, duration, integer, lap_time, or_empty, place, text};
use super::publisher::Driver;
use super::session_text;
use super::sim::{CarIdx, Roster, SessionKind};

const METRES_PER_MILE: f64 = 1609.344;

/// One event, as the sim last described it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SessionInfo {
    /// The subsession. Offline there is none, and this stands for the track and the driver.
    pub scope: String,
    pub offline: bool,
    pub track: Option<String>,
    pub layout: Option<String>,
    pub track_m: Option<f64>,
    pub team_racing: bool,
    pub player_idx: Option<CarIdx>,
    current_session: Option<u32>,
    pub sessions: Vec<SimSession>,
    pub roster: Roster,
    /// For the cars whose points the sim shows.
    pub incident_points: Vec<(CarIdx, u32)>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub struct SimSession {
    #[serde(deserialize_with = "count")]
    session_num: Option<u32>,
    #[serde(deserialize_with = "text")]
    pub session_type: Option<String>,
    #[serde(deserialize_with = "place")]
    pub session_laps: Option<u32>,
    #[serde(deserialize_with = "boolean")]
    results_official: Option<bool>,
    #[serde(deserialize_with = "or_empty")]
    pub results_positions: Vec<Score>,
    /// The starting order.
    #[serde(deserialize_with = "or_empty")]
    pub qualify_positions: Vec<Score>,
}

/// One car in the sim's running results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub struct Score {
    #[serde(deserialize_with = "car_idx")]
    pub car_idx: Option<CarIdx>,
    /// From 1 in results, but from 0 in a starting order.
    #[serde(deserialize_with = "count")]
    pub position: Option<u32>,
    /// In a race, the gap to the leader at the line.
    #[serde(deserialize_with = "duration")]
    pub time: Option<f64>,
    #[serde(deserialize_with = "lap_time")]
    pub fastest_time: Option<f64>,
    #[serde(deserialize_with = "lap_time")]
    pub last_time: Option<f64>,
    #[serde(deserialize_with = "count")]
    pub laps_complete: Option<u32>,
    /// Reads 0 until the results are official.
    #[serde(deserialize_with = "count")]
    pub incidents: Option<u32>,
}

/// The sim's session tree, or `yaml` with its raw text.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Tree {
    #[serde(rename = "yaml")]
    yaml: Option<String>,
    weekend_info: Option<Weekend>,
    #[serde(deserialize_with = "or_empty")]
    session_info: Timetable,
    #[serde(deserialize_with = "or_empty")]
    qualify_results_info: Qualifying,
    driver_info: Option<Entrants>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Weekend {
    #[serde(deserialize_with = "text")]
    track_name: Option<String>,
    #[serde(deserialize_with = "text")]
    track_display_name: Option<String>,
    #[serde(deserialize_with = "text")]
    track_config_name: Option<String>,
    #[serde(deserialize_with = "text")]
    track_length: Option<String>,
    #[serde(rename = "SubSessionID", deserialize_with = "integer")]
    subsession: Option<i64>,
    #[serde(deserialize_with = "boolean")]
    team_racing: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Timetable {
    #[serde(deserialize_with = "count")]
    current_session_num: Option<u32>,
    #[serde(deserialize_with = "or_empty")]
    sessions: Vec<SimSession>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Qualifying {
    #[serde(deserialize_with = "or_empty")]
    results: Vec<Score>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Entrants {
    #[serde(deserialize_with = "car_idx")]
    driver_car_idx: Option<CarIdx>,
    #[serde(deserialize_with = "or_empty")]
    drivers: Vec<Driver>,
}

impl SimSession {
    pub fn kind(&self) -> SessionKind {
        self.session_type.as_deref().map_or(SessionKind::Race, SessionKind::of)
    }

    pub fn is_official(&self) -> bool {
        self.results_official == Some(true)
    }
}

impl SessionInfo {
    pub(super) fn from_text(text: &str) -> Result<Self, String> {
        Self::from_tree(Tree::deserialize(session_text::tree(text)))
    }

    pub(super) fn from_json(data: &Value) -> Result<Self, String> {
        match Tree::deserialize(data) {
            Ok(Tree { yaml: Some(text), .. }) => Self::from_text(&text),
            tree => Self::from_tree(tree),
        }
    }

    fn from_tree(tree: serde_json::Result<Tree>) -> Result<Self, String> {
        let tree = tree.map_err(|error| format!("the session text cannot be read: {error}"))?;
        if tree.weekend_info.is_none() && tree.driver_info.is_none() {
            return Err("the session text has neither WeekendInfo nor DriverInfo".into());
        }
        let weekend = tree.weekend_info.unwrap_or_default();
        let Entrants { driver_car_idx: player_idx, drivers } = tree.driver_info.unwrap_or_default();
        let subsession = weekend.subsession.filter(|&id| id > 0);
        let offline_scope = || {
            let player = drivers.iter().find(|driver| driver.car_idx == player_idx);
            let name = player.and_then(|driver| driver.user_name.as_deref()).unwrap_or_default();
            let track = weekend.track_name.as_ref().or(weekend.track_display_name.as_ref());
            let whose = format!("{} {name}", track.map_or("", String::as_str));
            format!("offline-{:08x}", xxh3_64(whose.as_bytes()) as u32)
        };
        let mut sessions = tree.session_info.sessions;
        for session in sessions.iter_mut().filter(|session| session.kind() == SessionKind::Race) {
            if session.qualify_positions.is_empty() {
                session.qualify_positions.clone_from(&tree.qualify_results_info.results);
            }
        }
        let points = |driver: &Driver| {
            driver.car_idx.zip(driver.team_incident_count.max(driver.cur_driver_incident_count))
        };
        Ok(Self {
            scope: subsession.map_or_else(offline_scope, |id| id.to_string()),
            offline: subsession.is_none(),
            track: weekend.track_display_name.or(weekend.track_name),
            layout: weekend.track_config_name,
            track_m: weekend.track_length.as_deref().and_then(metres),
            team_racing: weekend.team_racing == Some(true),
            player_idx,
            current_session: tree.session_info.current_session_num,
            sessions,
            roster: Driver::roster(&drivers),
            incident_points: drivers.iter().filter_map(points).collect(),
        })
    }

    fn index_of(&self, num: u32) -> Option<usize> {
        let numbered = |(index, session): (usize, &SimSession)| {
            session.session_num.unwrap_or(index as u32) == num
        };
        self.sessions.iter().enumerate().position(numbered)
    }

    pub fn session(&self, num: u32) -> Option<&SimSession> {
        self.sessions.get(self.index_of(num)?)
    }

    /// The name of session `num` within the event.
    pub fn part(&self, num: u32) -> String {
        let timetable: Vec<_> = self.sessions.iter().map(SimSession::kind).collect();
        self.index_of(num)
            .map_or_else(|| format!("session{num}"), |index| SessionKind::part(&timetable, index))
    }

    /// The session that is running. Older sims do not say, so it is the last with any results.
    pub fn likely_session(&self) -> u32 {
        let scored = self.sessions.iter().rfind(|session| !session.results_positions.is_empty());
        let guess = scored.or(self.sessions.first()).and_then(|session| session.session_num);
        self.current_session.or(guess).unwrap_or(0)
    }

    /// Changes with everything but the running results, which change at every lap of every car.
    pub fn lineup_hash(&self) -> u64 {
        let timetable: Vec<_> = self
            .sessions
            .iter()
            .map(|session| (&session.session_type, session.is_official()))
            .collect();
        let lineup =
            (&self.scope, self.current_session, timetable, &self.roster, &self.incident_points);
        xxh3_64(&serde_json::to_vec(&lineup).unwrap_or_default())
    }
}

/// From `5.1914 km` or `3.23 mi`.
fn metres(length: &str) -> Option<f64> {
    let (number, unit) = length.split_once(' ').unwrap_or((length, "km"));
    let metres = number.parse::<f64>().ok()? * if unit == "mi" { METRES_PER_MILE } else { 1000.0 };
    (metres.is_finite() && metres > 0.0).then_some(metres)
}
