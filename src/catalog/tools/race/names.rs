//! Finding a car or a track by the name that a person gives it.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::moment::Moment;
use crate::catalog::{Context, ToolError};
use crate::formats::telemetry::sim::Entry;
use crate::race::Participant;
use crate::search::fold;
use crate::store::race::Scene;

impl Moment {
    /// The car with a number, or else the only one whose driver or team has `wanted` in their name.
    pub fn find_car(&self, context: &Context, wanted: &str) -> Result<Entry, ToolError> {
        let numbered = |car: &str| entries(&self.scene).find(|entry| entry.car == car).cloned();
        let number = wanted.trim().trim_start_matches('#');
        if let Some(entry) = numbered(number) {
            return Ok(entry);
        }
        // Car 7 is not the driver whose name ends in a 7.
        let part =
            Some(plain(wanted)).filter(|_| !number.bytes().all(|byte| byte.is_ascii_digit()));
        let mut names = context.db.all_drivers(self.session.key, self.until())?;
        names.extend(listed_names(&self.scene));

        let fit = |named: &Participant| closeness(&plain(&named.name), part.as_deref()?);
        let best = names.iter().filter_map(fit).max();
        names.retain(|named| best.is_some() && fit(named) == best);
        names.sort_by(|a, b| a.car.cmp(&b.car));
        names.dedup_by(|a, b| a.car == b.car);
        if names.len() > 1 {
            let choices: Vec<_> = names.iter().map(ToString::to_string).collect();
            return Err(ToolError::Validation(format!(
                "{wanted:.80} fits several cars; give a number: {}",
                choices.join(", ")
            )));
        }
        names.first().and_then(|named| numbered(&named.car)).ok_or_else(|| {
            ToolError::NotFound(format!(
                "no car in this session has the number or name {wanted:.80}; get_roster lists them"
            ))
        })
    }
}

/// A publisher's standings may have cars that its roster lacks.
fn entries(scene: &Scene) -> impl Iterator<Item = &Entry> {
    scene.roster.entries.iter().chain(scene.standings.iter().map(|line| &line.entry))
}

/// Each car's driver and team, and the drivers that results list.
fn listed_names(scene: &Scene) -> impl Iterator<Item = Participant> {
    let named =
        |entry: &Entry, name: &String| Participant { car: entry.car.clone(), name: name.clone() };
    let current = entries(scene).flat_map(move |entry| {
        [&entry.name].into_iter().chain(&entry.team).map(move |name| named(entry, name))
    });
    let crews = scene
        .standings
        .iter()
        .flat_map(move |line| line.drivers.iter().map(move |name| named(&line.entry, name)));
    current.chain(crews)
}

/// The whole name beats whole words of it, which beat any part.
fn closeness(name: &str, part: &str) -> Option<u8> {
    let has_words = format!(" {name} ").contains(&format!(" {part} "));
    name.contains(part).then(|| u8::from(has_words) + u8::from(name == part))
}

/// Without case or accents.
pub fn plain(text: &str) -> String {
    fold(text.trim()).nfd().filter(|&c| !is_combining_mark(c)).collect::<String>().to_lowercase()
}
