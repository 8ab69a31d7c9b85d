//! Sessions, and the fields, laps and events in them.

mod columns;
mod events;
mod fields;
mod laps;
mod ledger;
mod published;
mod publishing;
mod scene;
mod sessions;
mod takes;
mod texts;

pub use events::{EventFilter, StoredEvent};
pub use ledger::Ledger;
pub use publishing::Host;
pub use scene::Scene;
pub use sessions::{CURRENT_FOR_S, Session, SessionKey};
pub use takes::{Take, TakeId};
