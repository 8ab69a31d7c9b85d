//! What the state machines hand over to be stored.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Event, Field, Participant, SessionState, Stamp};
use crate::formats::telemetry::sim::Roster;
use crate::time::Time;

/// Where data comes from, best first. The numbers are stored.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Results = 0,
    Frames = 1,
    Publisher = 2,
    SingleCar = 3,
    SessionText = 4,
    Chat = 5,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Lap {
    pub driver: Participant,
    /// The sim's number while it was being driven.
    pub lap: u32,
    /// `None` if the sim gave it no time.
    pub time_s: Option<f64>,
    pub ended_at: Time,
    /// If false, `ended_at` is only when the lap was first known.
    pub end_seen: bool,
    /// Overall, at the line, in a race.
    pub position: Option<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Output {
    Roster(Time, Roster),
    /// A driver was seen in a car. If `relief`, another before them means a driver change.
    Stint {
        stamp: Stamp,
        driver: Participant,
        lap: Option<u32>,
        relief: bool,
    },
    /// A field to keep.
    Field(Box<Field>),
    /// A change of state, and a number that orders changes of the same time.
    State(Time, f64, SessionState),
    /// It replaces an earlier telling of the same lap.
    Lap(Lap),
    Event(Box<Event>),
    /// An event that did not last.
    Retraction(Box<Event>),
}

impl From<Event> for Output {
    fn from(event: Event) -> Self {
        Self::Event(event.into())
    }
}
