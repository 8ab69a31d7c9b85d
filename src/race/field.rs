//! Every car at one moment.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::SimState;
use crate::formats::telemetry::sim::{CarIdx, Conditions};
use crate::time::Time;

/// A stored field is at most this long after the one before. `SessionTime` is a sum of ticks, so a
/// whole second is seldom exact.
pub const FIELD_INTERVAL_S: f64 = 1.0005;
/// What a car did between two sightings further apart than this is unknown.
pub const LONGEST_STEP_S: f64 = 3.5;

/// Where a car is. `absent` is not in the sim's world: in the garage, disconnected or unrecorded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CarStatus {
    // The numbers are stored.
    #[default]
    Absent = 0,
    OnTrack = 1,
    OffTrack = 2,
    PitLane = 3,
    InStall = 4,
    Towed = 5,
}

impl CarStatus {
    pub const ALL: [Self; 6] =
        [Self::Absent, Self::OnTrack, Self::OffTrack, Self::PitLane, Self::InStall, Self::Towed];

    pub fn is_on_road(self) -> bool {
        matches!(self, Self::OnTrack | Self::OffTrack)
    }

    pub fn is_in_pits(self) -> bool {
        matches!(self, Self::PitLane | Self::InStall | Self::Towed)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FieldCar {
    pub idx: CarIdx,
    pub position: Option<u32>,
    pub status: CarStatus,
    pub laps_complete: Option<u32>,
    /// Laps from the start line, which is negative on the grid. It stands still during a tow.
    pub progress: Option<f64>,
    pub last_lap_s: Option<f64>,
    pub best_lap_s: Option<f64>,
    /// The session time at which it took the checkered flag.
    pub finished_s: Option<f64>,
    /// The gap to the leader at the line, as the sim scored it.
    pub scored_gap_s: Option<f64>,
    pub incident_points: Option<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub at: Time,
    pub session_s: f64,
    /// The order is the sim's scoring rather than that on track.
    pub official: bool,
    pub state: SimState,
    pub conditions: Conditions,
    /// In order of position.
    pub cars: Vec<FieldCar>,
}

/// The shortest way from one spot of the lap to another, in laps. Negative is backwards.
pub fn along_track(from: f64, to: f64) -> f64 {
    let laps = to - from;
    laps - (laps + 0.5).floor()
}
