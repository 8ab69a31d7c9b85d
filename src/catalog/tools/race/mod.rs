//! The tools that answer about a race.

mod battle;
mod car;
mod events;
mod fastest;
mod history;
mod moment;
mod names;
mod roster;
mod sessions;
mod snapshot;

pub use battle::GetCurrentBattle;
pub use car::GetCar;
pub use events::SummarizeRecentEvents;
pub use fastest::GetFastestPractice;
pub use history::GetSessionHistory;
pub use roster::GetRoster;
pub use sessions::ListSessions;
pub use snapshot::GetLiveSnapshot;

const CATEGORY: &str = "race";

/// For `#[serde(default = "number::<N>")]`.
fn number<const N: usize>() -> usize {
    N
}
