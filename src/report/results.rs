//! The results table. What is not known is left blank.

use serde::Serialize;

use super::race::{Car, Race, Tag};
use crate::race::{CarStatus, lap_clock};

#[derive(Serialize)]
pub struct Row {
    car: Tag,
    position: Option<u32>,
    /// The class, and the car's place in it.
    class: Option<String>,
    /// Its drivers if the team is named, else its team.
    crew: Option<String>,
    gained: Option<i64>,
    laps: Option<u32>,
    gap: Option<String>,
    /// Why it did not finish.
    out: Option<String>,
    best: Option<String>,
    fastest_in_class: bool,
    stops: Option<usize>,
    incident_points: Option<u32>,
}

pub fn of(race: &Race) -> Vec<Row> {
    let mut rows = Vec::new();
    for (class, cars) in race.classes() {
        let fastest_s = cars.iter().filter_map(|car| car.best_lap_s()).min_by(f64::total_cmp);
        rows.extend(cars.iter().map(|car| row(race, car, class, fastest_s)));
    }
    rows.sort_by_key(|row| row.car.key);
    rows
}

fn row(race: &Race, car: &Car, class: Option<&str>, fastest_s: Option<f64>) -> Row {
    let standing = &car.standing;
    let is_race = race.session.is_race();
    let crew = if standing.drivers.len() > 1 {
        Some(standing.drivers.join(", "))
    } else {
        standing.entry.team.clone()
    };
    let towed = (is_race && standing.status == Some(CarStatus::Towed)).then(|| "Towed".into());
    Row {
        car: car.tag.clone(),
        position: standing.pos,
        class: class.map(|class| {
            standing.class_pos.map_or(class.into(), |place| format!("{class} P{place}"))
        }),
        crew: crew.filter(|crew| *crew != car.tag.name),
        gained: car.places_gained().filter(|_| is_race),
        laps: laps_complete(race, car),
        gap: gap(car),
        out: standing.reason_out.clone().filter(|reason| reason != "Running").or(towed),
        best: car.best_lap_s().map(lap_clock),
        fastest_in_class: fastest_s.is_some() && car.best_lap_s() == fastest_s,
        stops: (is_race && race.saw_every_stop).then_some(car.stops.len()),
        incident_points: standing.incident_points,
    }
}

/// A standing's own `lap` is the one being driven, until the car has stopped for good.
pub fn laps_complete(race: &Race, car: &Car) -> Option<u32> {
    let Some(field) = &race.scene.field else {
        let scored = race.scene.source == crate::race::Source::Results;
        return if scored { car.standing.lap } else { car.laps.last().map(|last| last.lap) };
    };
    field
        .cars
        .get(car.tag.key)
        .and_then(|seen| seen.laps_complete)
        .or(car.laps.last().map(|last| last.lap))
}

fn gap(car: &Car) -> Option<String> {
    match (car.standing.laps_down, car.standing.gap_leader_s) {
        _ if car.tag.key == 0 => None,
        (Some(1), _) => Some("+1 lap".into()),
        (Some(laps @ 2..), _) => Some(format!("+{laps} laps")),
        (_, gap_s) => gap_s.map(|gap_s| format!("+{}", lap_clock(gap_s))),
    }
}
