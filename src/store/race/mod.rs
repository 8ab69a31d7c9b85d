//! Sessions, and the fields, laps and events in them.

mod columns;
mod events;
mod fields;
mod laps;
mod published;
mod scene;
mod sessions;

pub use events::{EventFilter, StoredEvent};
pub use scene::Scene;
pub use sessions::{CURRENT_FOR_S, Session, SessionKey};
