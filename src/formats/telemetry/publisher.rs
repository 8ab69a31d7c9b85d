//! The nine `iracing.*` subjects of broadcast publishers.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::loose::{boolean, car_idx, count, duration, flags, lap_time, number, place, text};
use super::sim::{CarIdx, Conditions, Entry, Flags, Roster};

/// Records that share a time are applied in this order. The numbers are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    SessionState = 0,
    Session = 1,
    Telemetry = 2,
    Pit = 3,
    Standings = 4,
    LapTiming = 5,
    Incident = 6,
    TrackConditions = 7,
    Stint = 8,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Published {
    SessionState(StateRecord),
    Session(Drivers),
    Telemetry(Neighbours),
    Pit(Pit),
    Standings(Cars),
    LapTiming(Cars),
    Incident(Incident),
    TrackConditions(Conditions),
    Stint(Stint),
}

impl Published {
    pub fn subject(&self) -> Subject {
        match self {
            Self::SessionState(_) => Subject::SessionState,
            Self::Session(_) => Subject::Session,
            Self::Telemetry(_) => Subject::Telemetry,
            Self::Pit(_) => Subject::Pit,
            Self::Standings(_) => Subject::Standings,
            Self::LapTiming(_) => Subject::LapTiming,
            Self::Incident(_) => Subject::Incident,
            Self::TrackConditions(_) => Subject::TrackConditions,
            Self::Stint(_) => Subject::Stint,
        }
    }

    /// The one car that the record is about.
    pub fn car_idx(&self) -> Option<CarIdx> {
        match self {
            Self::Telemetry(record) => record.idx,
            Self::Pit(record) => record.car_idx,
            Self::Incident(record) => record.car_idx,
            Self::Stint(record) => record.car_idx,
            _ => None,
        }
    }
}

/// A name, or the sim's number for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum PaceMode {
    Number(i64),
    Text(String),
}

/// `iracing.session_state`
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct StateRecord {
    #[serde(deserialize_with = "text")]
    pub session_type: Option<String>,
    #[serde(deserialize_with = "duration")]
    pub time_remaining_s: Option<f64>,
    #[serde(deserialize_with = "flags")]
    pub flag_bits: Option<Flags>,
    #[serde(deserialize_with = "boolean")]
    pub caution: Option<bool>,
    #[serde(deserialize_with = "boolean")]
    pub green: Option<bool>,
    #[serde(deserialize_with = "boolean")]
    pub pits_open: Option<bool>,
    pub pace_mode: Option<PaceMode>,
}

/// `iracing.session`
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Drivers {
    drivers: Vec<Driver>,
}

/// A driver, as both `iracing.session` and the sim's session text list one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct Driver {
    #[serde(deserialize_with = "car_idx")]
    pub car_idx: Option<CarIdx>,
    #[serde(deserialize_with = "text")]
    pub user_name: Option<String>,
    #[serde(deserialize_with = "text")]
    car_number: Option<String>,
    #[serde(deserialize_with = "text", skip_serializing_if = "Option::is_none")]
    team_name: Option<String>,
    #[serde(deserialize_with = "text", skip_serializing_if = "Option::is_none")]
    car_class_short_name: Option<String>,
    #[serde(rename = "CarClassID", deserialize_with = "super::loose::integer")]
    #[serde(skip_serializing_if = "Option::is_none")]
    car_class_id: Option<i64>,
    #[serde(deserialize_with = "boolean", skip_serializing_if = "Option::is_none")]
    car_is_pace_car: Option<bool>,
    #[serde(deserialize_with = "boolean", skip_serializing_if = "Option::is_none")]
    is_spectator: Option<bool>,
    #[serde(deserialize_with = "count", skip_serializing)]
    pub team_incident_count: Option<u32>,
    #[serde(deserialize_with = "count", skip_serializing)]
    pub cur_driver_incident_count: Option<u32>,
}

impl Driver {
    fn is_bystander(&self) -> bool {
        // Publishers and old session texts mark the pace car by its name alone.
        let named_pace_car = || self.user_name.as_deref() == Some("Pace Car");
        self.is_spectator == Some(true) || self.car_is_pace_car.unwrap_or_else(named_pace_car)
    }

    pub fn roster(drivers: &[Self]) -> Roster {
        let mut roster = Roster::default();
        for driver in drivers {
            let Some(idx) = driver.car_idx else { continue };
            if driver.is_bystander() {
                roster.bystanders.push(idx);
                continue;
            }
            roster.add(Entry {
                // Outside team events, the sim repeats the driver's name.
                team: driver.team_name.clone().filter(|_| driver.team_name != driver.user_name),
                class: driver.car_class_short_name.clone(),
                class_id: driver.car_class_id,
                ..Entry::new(idx, driver.car_number.clone(), driver.user_name.clone())
            });
        }
        roster
    }
}

impl Drivers {
    pub fn roster(&self) -> Roster {
        Driver::roster(&self.drivers)
    }
}

/// `iracing.telemetry`: one car and those next to it on the road.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Neighbours {
    #[serde(rename = "CarIdx", deserialize_with = "car_idx")]
    pub idx: Option<CarIdx>,
    #[serde(deserialize_with = "text")]
    pub display_name: Option<String>,
    #[serde(rename = "CarNumber", deserialize_with = "text")]
    pub car: Option<String>,
    #[serde(rename = "CarDistAhead", deserialize_with = "number")]
    pub ahead_m: Option<f64>,
    #[serde(rename = "CarNumberAhead", deserialize_with = "text")]
    pub car_ahead: Option<String>,
    #[serde(rename = "CarDistBehind", deserialize_with = "number")]
    pub behind_m: Option<f64>,
    #[serde(rename = "CarNumberBehind", deserialize_with = "text")]
    pub car_behind: Option<String>,
    #[serde(rename = "_emulator", deserialize_with = "boolean")]
    pub emulator: Option<bool>,
}

/// `iracing.standings` and `iracing.lap_timing`
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cars {
    pub cars: Vec<Timing>,
}

/// One car in either. Each subject fills its own fields.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Timing {
    #[serde(deserialize_with = "car_idx")]
    pub car_idx: Option<CarIdx>,
    #[serde(deserialize_with = "place", skip_serializing_if = "Option::is_none")]
    pub pos: Option<u32>,
    #[serde(deserialize_with = "place", skip_serializing_if = "Option::is_none")]
    pub class_pos: Option<u32>,
    #[serde(deserialize_with = "count", skip_serializing_if = "Option::is_none")]
    pub lap: Option<u32>,
    #[serde(deserialize_with = "duration", skip_serializing_if = "Option::is_none")]
    pub gap_leader_s: Option<f64>,
    #[serde(deserialize_with = "duration", skip_serializing_if = "Option::is_none")]
    pub gap_ahead_s: Option<f64>,
    #[serde(deserialize_with = "lap_time", skip_serializing_if = "Option::is_none")]
    pub last_lap_s: Option<f64>,
    #[serde(deserialize_with = "lap_time", skip_serializing_if = "Option::is_none")]
    pub best_lap_s: Option<f64>,
    #[serde(deserialize_with = "duration", skip_serializing_if = "Option::is_none")]
    pub current_lap_time_s: Option<f64>,
    #[serde(deserialize_with = "number", skip_serializing_if = "Option::is_none")]
    pub delta_best_s: Option<f64>,
}

/// `iracing.incident`
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Incident {
    #[serde(deserialize_with = "car_idx")]
    pub car_idx: Option<CarIdx>,
    #[serde(deserialize_with = "count")]
    pub delta: Option<u32>,
    #[serde(deserialize_with = "count")]
    pub total: Option<u32>,
    #[serde(deserialize_with = "count")]
    pub team_total: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum PitEvent {
    #[serde(alias = "ENTER", alias = "Enter")]
    Enter,
    #[serde(alias = "EXIT", alias = "Exit")]
    Exit,
}

/// `iracing.pit`
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pit {
    pub event: PitEvent,
    #[serde(default, deserialize_with = "car_idx")]
    pub car_idx: Option<CarIdx>,
    #[serde(default, deserialize_with = "count")]
    pub lap: Option<u32>,
    #[serde(default, deserialize_with = "duration")]
    pub stop_duration_s: Option<f64>,
    #[serde(default, deserialize_with = "number")]
    pub fuel_added_l: Option<f64>,
    #[serde(default, deserialize_with = "boolean")]
    pub fast_repair_used: Option<bool>,
}

/// Fuel and tyres, as an `iracing.stint` record gave them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Stint {
    #[serde(deserialize_with = "car_idx")]
    pub car_idx: Option<CarIdx>,
    #[serde(deserialize_with = "count")]
    pub lap: Option<u32>,
    #[serde(deserialize_with = "number")]
    pub fuel_level_l: Option<f64>,
    #[serde(deserialize_with = "number")]
    pub fuel_pct: Option<f64>,
    #[serde(deserialize_with = "number")]
    pub avg_fuel_lap_l: Option<f64>,
    #[serde(deserialize_with = "number")]
    pub est_laps_remaining: Option<f64>,
    #[serde(deserialize_with = "count")]
    pub stint_laps: Option<u32>,
    pub tire_wear_pct: Option<TireWear>,
}

/// One figure, or one for each tyre.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum TireWear {
    All(f64),
    Listed(Vec<Option<f64>>),
    // A schema that recursed would need `$ref`, which some clients cannot follow.
    Named(
        #[schemars(with = "serde_json::Map<String, serde_json::Value>")]
        std::collections::BTreeMap<String, Option<TireWear>>,
    ),
}
