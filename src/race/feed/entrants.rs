//! The roster of a publisher's session, pieced together.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::formats::telemetry::publisher::Neighbours;
use crate::formats::telemetry::sim::{CarIdx, Entry, Roster};

/// Who is racing. It carries over from one session to the next.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Entrants {
    /// From `iracing.session`.
    pub published: Option<Roster>,
    /// From the recording that the records have joined.
    pub borrowed: Option<Roster>,
    /// From `iracing.telemetry`.
    learned: BTreeMap<CarIdx, Entry>,
}

impl Entrants {
    pub fn roster(&self) -> Roster {
        let mut roster =
            self.published.as_ref().or(self.borrowed.as_ref()).cloned().unwrap_or_default();
        for (idx, learned) in &self.learned {
            match roster.entries.iter_mut().find(|entry| entry.idx == Some(*idx)) {
                Some(entry) if entry.car.starts_with(Entry::UNNUMBERED) => {
                    entry.car.clone_from(&learned.car)
                }
                Some(_) => {}
                None if roster.bystanders.contains(idx) => {}
                None => roster.add(learned.clone()),
            }
        }
        roster
    }

    /// What was learned of a driver who stays is kept, since a roster may give no numbers.
    pub fn replace(&mut self, roster: Roster) {
        self.learned
            .retain(|&idx, known| roster.get(idx).is_some_and(|entry| entry.name == known.name));
        self.published = Some(roster);
    }

    /// Returns whether the record is news.
    pub fn learn(&mut self, car: &Neighbours) -> bool {
        let Some(idx) = car.idx else { return false };
        let entry = Entry::new(idx, car.car.clone(), car.display_name.clone());
        let known =
            self.learned.get(&idx).is_some_and(|known| *known == entry || car.car.is_none());
        if !known {
            self.learned.insert(idx, entry);
        }
        !known
    }
}
