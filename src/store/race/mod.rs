//! Sessions, and the fields, laps and events in them.

mod backlog;
mod columns;
mod events;
mod fields;
mod laps;
mod ledger;
mod records;
mod results;
mod scene;
mod sessions;
mod takes;
mod texts;

pub use backlog::Host;
pub use events::{EventFilter, StoredEvent};
pub use ledger::Ledger;
pub use scene::Scene;
pub use sessions::{CURRENT_FOR_S, Session, SessionKey};
pub use takes::{HOLE_S, Take, TakeId};
