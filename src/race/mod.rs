//! Records to laps, gaps, stops and events. Everything here is pure: no I/O and no clock.

mod battles;
mod burst;
mod engine;
mod event;
mod feed;
mod field;
mod gaps;
mod output;
mod recap;
mod standings;
mod state;
mod wording;

pub use battles::{Battle, Relation, battles_on_road, published_battles};
pub use burst::Burst;
pub use engine::Engine;
pub use event::{Event, EventKind, Facts, Participant, Stamp};
pub use feed::Feed;
pub use field::{CarStatus, Field, FieldCar};
pub use gaps::{Gaps, History, Sample};
pub use output::{Lap, Output, Source};
pub use recap::recap;
pub use standings::{Standing, field_standings, published_standings};
pub use state::{SessionState, SimState};
pub use wording::{counted, lap_clock};

/// Chat counts as reaction to an event for this long after viewers see it.
pub const REACTION_S: f64 = 30.0;
