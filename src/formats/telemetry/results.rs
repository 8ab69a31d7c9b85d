//! Official results, and iRacing's JSON download of them.

use serde::Deserialize;

use super::loose::{count, integer, number, or_empty, text};
use super::sim::{self, Entry, Roster, SessionKind};
use crate::time::Time;

const TICKS_PER_SECOND: f64 = 10_000.0;
/// The sim takes 64 cars. This only bounds the work that a bad file can cause.
const MAX_PLACINGS: usize = 1000;

/// The results of one session.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Classification {
    /// A CSV download has it only in its name.
    pub subsession: Option<i64>,
    pub part: String,
    /// Its place in the event's timetable.
    pub ordinal: u32,
    pub session_type: String,
    pub track: Option<String>,
    pub layout: Option<String>,
    /// Of the whole event: downloads give no times for its sessions.
    pub started: Option<Time>,
    /// Known only for the event's last session.
    pub ended: Option<Time>,
    /// In order, the winner first.
    pub placings: Vec<Placing>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Placing {
    pub entry: Entry,
    /// From 1.
    pub position: u32,
    pub class_position: Option<u32>,
    pub start_position: Option<u32>,
    pub drivers: Vec<String>,
    pub laps_complete: Option<u32>,
    pub laps_led: Option<u32>,
    pub gap_s: Option<f64>,
    pub best_lap_s: Option<f64>,
    pub incident_points: Option<u32>,
    pub reason_out: Option<String>,
}

/// Sorts the cars, and gives each a number and a place of its own, and a place in its class.
pub(super) fn completed(mut placings: Vec<Placing>) -> Result<Vec<Placing>, String> {
    if placings.len() > MAX_PLACINGS {
        return Err(format!("the results list more than {MAX_PLACINGS} cars"));
    }
    placings.sort_by_key(|placing| (placing.position == 0, placing.position));
    let (mut roster, mut position) = (Roster::default(), 0);
    for (index, placing) in placings.iter_mut().enumerate() {
        position = placing.position.max(position + 1);
        placing.position = position;
        if placing.entry.car.is_empty() {
            placing.entry.car = format!("{}{index}", Entry::UNNUMBERED);
        }
        let class = |entry: &Entry| (entry.class_id, entry.class.clone());
        let class_ahead =
            roster.entries.iter().filter(|ahead| class(ahead) == class(&placing.entry));
        placing.class_position.get_or_insert(class_ahead.count() as u32 + 1);
        roster.add(placing.entry.clone());
    }
    let renumbered = placings.into_iter().zip(roster.entries);
    Ok(renumbered.map(|(placing, entry)| Placing { entry, ..placing }).collect())
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Download {
    /// Newer downloads wrap everything in this.
    data: Option<Box<Download>>,
    #[serde(deserialize_with = "integer")]
    subsession_id: Option<i64>,
    start_time: Option<Time>,
    end_time: Option<Time>,
    #[serde(deserialize_with = "or_empty")]
    track: Track,
    #[serde(deserialize_with = "or_empty")]
    car_classes: Vec<Class>,
    #[serde(deserialize_with = "or_empty")]
    session_results: Vec<Session>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Track {
    track_name: Option<String>,
    config_name: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Class {
    car_class_id: Option<i64>,
    short_name: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Session {
    /// The race is 0, and earlier sessions are negative.
    simsession_number: i64,
    simsession_type_name: Option<String>,
    simsession_name: Option<String>,
    #[serde(deserialize_with = "or_empty")]
    results: Vec<Line>,
}

/// Positions count from 0.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Line {
    #[serde(deserialize_with = "text")]
    display_name: Option<String>,
    #[serde(deserialize_with = "count")]
    finish_position: Option<u32>,
    #[serde(deserialize_with = "count")]
    finish_position_in_class: Option<u32>,
    #[serde(deserialize_with = "count")]
    starting_position: Option<u32>,
    #[serde(deserialize_with = "count")]
    laps_complete: Option<u32>,
    #[serde(deserialize_with = "count")]
    laps_lead: Option<u32>,
    #[serde(deserialize_with = "number")]
    interval: Option<f64>,
    #[serde(deserialize_with = "number")]
    best_lap_time: Option<f64>,
    #[serde(deserialize_with = "count")]
    incidents: Option<u32>,
    reason_out: Option<String>,
    car_class_id: Option<i64>,
    car_class_short_name: Option<String>,
    #[serde(deserialize_with = "or_empty")]
    livery: Livery,
    #[serde(deserialize_with = "or_empty")]
    driver_results: Vec<Line>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Livery {
    #[serde(deserialize_with = "text")]
    car_number: Option<String>,
}

impl Session {
    fn type_name(&self) -> String {
        let unnamed = if self.simsession_number == 0 { "Race" } else { "Practice" };
        self.simsession_type_name
            .as_deref()
            .or(self.simsession_name.as_deref())
            .unwrap_or(unnamed)
            .into()
    }
}

impl Line {
    fn placing(self, classes: &[Class], race: bool) -> Placing {
        let listed_class = classes.iter().find(|class| class.car_class_id == self.car_class_id);
        let name = self.display_name.unwrap_or_else(|| Entry::UNKNOWN_DRIVER.into());
        let team = (!self.driver_results.is_empty()).then(|| name.clone());
        let drivers = self.driver_results.into_iter().filter_map(|driver| driver.display_name);
        let best_lap_s =
            self.best_lap_time.and_then(|ticks| sim::lap_time(ticks / TICKS_PER_SECOND));
        let gap_s = self.interval.and_then(|ticks| sim::time_limit(ticks / TICKS_PER_SECOND));
        Placing {
            drivers: if team.is_some() { drivers.collect() } else { vec![name.clone()] },
            entry: Entry {
                idx: None,
                car: self.livery.car_number.unwrap_or_default(),
                name,
                team,
                class: self.car_class_short_name.or_else(|| listed_class?.short_name.clone()),
                class_id: self.car_class_id,
            },
            position: self.finish_position.map_or(0, |place| place + 1),
            class_position: self.finish_position_in_class.map(|place| place + 1),
            start_position: self.starting_position.map(|place| place + 1).filter(|_| race),
            laps_complete: self.laps_complete,
            laps_led: self.laps_lead,
            gap_s: gap_s.filter(|_| race || best_lap_s.is_some()),
            best_lap_s,
            incident_points: self.incidents,
            reason_out: self.reason_out,
        }
    }
}

pub(super) fn parse(json: &str) -> Result<Vec<Classification>, String> {
    let download = serde_json::from_str::<Download>(json);
    let mut download = download
        .map_err(|error| format!("the results cannot be read: {:.200}", error.to_string()))?;
    if let Some(inner) = download.data.take() {
        download = *inner;
    }
    let mut sessions = download.session_results;
    if !(1..=MAX_PLACINGS).contains(&sessions.len()) {
        return Err(format!(
            "the results have {} `session_results`; download the event's result",
            sessions.len()
        ));
    }
    sessions.sort_by_key(|session| session.simsession_number);
    let timetable: Vec<_> =
        sessions.iter().map(|session| SessionKind::of(&session.type_name())).collect();
    let classify = |(index, session): (usize, Session)| {
        let session_type = session.type_name();
        let race = SessionKind::of(&session_type) == SessionKind::Race;
        let placings =
            session.results.into_iter().map(|line| line.placing(&download.car_classes, race));
        Ok(Classification {
            subsession: download.subsession_id.filter(|&id| id > 0),
            part: SessionKind::part(&timetable, index),
            ordinal: index as u32,
            session_type,
            track: download.track.track_name.clone(),
            layout: download.track.config_name.clone().filter(|layout| layout != "N/A"),
            started: download.start_time,
            ended: download.end_time.filter(|_| index + 1 == timetable.len()),
            placings: completed(placings.collect())?,
        })
    };
    sessions
        .into_iter()
        .enumerate()
        .filter(|(_, session)| !session.results.is_empty())
        .map(classify)
        .collect()
}
