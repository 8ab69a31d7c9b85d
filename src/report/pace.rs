//! Each car's spread of lap times, and its pit stops.

use serde::Serialize;

use super::chart::{self, Scale, Tick};
use super::race::{Car, Race, Tag};
use crate::race::lap_clock;

/// A lap slower than this, against the car's best, was a spin or a caution rather than pace.
const MAX_LAP_RATIO: f64 = 1.07;
const WHISKER_ROOM: f64 = 1.4;
const TIME_TICKS: u32 = 4;
const LAP_TICKS: u32 = 4;
/// With more stops than this, the page gives only their number and total.
const MAX_STOPS_LISTED: usize = 2;

#[derive(Serialize)]
pub struct Class {
    name: Option<String>,
    time_ticks: Vec<Tick>,
    lap_ticks: Vec<Tick>,
    has_stops: bool,
    /// The fastest median first.
    rows: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    car: Tag,
    spread: Option<Spread>,
    /// How much of the race it ran.
    distance: f64,
    stops: Vec<Tick>,
    stops_text: String,
}

#[derive(Serialize)]
struct Spread {
    /// The fastest lap, the quartiles and the slowest.
    marks: [f64; 5],
    median: String,
    laps: usize,
}

pub fn of(race: &Race) -> Vec<Class> {
    let classes = race.classes().into_iter();
    classes.filter_map(|(name, cars)| class(race, name, &cars)).collect()
}

fn class(race: &Race, name: Option<&str>, cars: &[&Car]) -> Option<Class> {
    let ran = cars.iter().filter(|car| !car.laps.is_empty());
    let mut cars: Vec<_> = ran.map(|car| (car, racing_laps(race, car))).collect();
    let median = |times: &[f64]| chart::quantile(times, 0.5).unwrap_or(f64::MAX);
    cars.sort_by(|a, b| median(&a.1).total_cmp(&median(&b.1)));
    let all = || cars.iter().flat_map(|(_, times)| times).copied();
    let (fastest, slowest) = (all().reduce(f64::min)?, all().reduce(f64::max)?);
    // A few slow laps may run off the scale, rather than squeeze every box.
    let boxes = cars.iter().filter_map(|(_, times)| chart::quantile(times, 0.75));
    let slowest = slowest.min(fastest + (boxes.fold(fastest, f64::max) - fastest) * WHISKER_ROOM);
    let margin_s = ((slowest - fastest) * 0.04).max(0.1);
    let times = Scale { from: fastest - margin_s, to: slowest + margin_s };
    let laps = Scale { from: 0.0, to: race.last_lap().into() };
    let rows = cars.iter().map(|(car, laps_s)| Row {
        car: car.tag.clone(),
        spread: spread(laps_s, times),
        distance: laps.at(car.laps.last().map_or(0.0, |last| last.lap.into())),
        stops: car
            .stops
            .iter()
            .filter_map(|stop| {
                Some(Tick { at: laps.at(stop.lap?.into()).min(100.0), text: stop.text.clone() })
            })
            .collect(),
        stops_text: stops_text(car),
    });
    Some(Class {
        name: name.map(Into::into),
        time_ticks: times
            .ticks(TIME_TICKS, 0.1, |time_s| lap_clock(time_s).trim_end_matches("00").into()),
        lap_ticks: laps.ticks(LAP_TICKS, 1.0, |lap| {
            if lap > 0.0 { format!("Lap {lap}") } else { String::new() }
        }),
        has_stops: race.session.is_race() && cars.iter().any(|(car, _)| !car.stops.is_empty()),
        rows: rows.collect(),
    })
}

/// In ascending order, without the start and the laps into and out of the pits.
fn racing_laps(race: &Race, car: &Car) -> Vec<f64> {
    let pitted = |lap: u32| {
        car.stops
            .iter()
            .filter_map(|stop| stop.lap)
            .any(|at| lap == at || lap.checked_sub(1) == Some(at))
    };
    let clean =
        car.laps.iter().filter(|lap| !(pitted(lap.lap) || race.session.is_race() && lap.lap <= 1));
    let mut times: Vec<_> = clean.filter_map(|lap| lap.time_s).collect();
    times.sort_by(f64::total_cmp);
    let limit_s = car.best_lap_s().map_or(f64::MAX, |best_s| best_s * MAX_LAP_RATIO);
    times.retain(|&time_s| time_s <= limit_s);
    times
}

fn spread(sorted: &[f64], scale: Scale) -> Option<Spread> {
    let median = lap_clock(chart::quantile(sorted, 0.5)?);
    let mark = |share| chart::quantile(sorted, share).map_or(0.0, |time_s| scale.at(time_s));
    Some(Spread { marks: [0.0, 0.25, 0.5, 0.75, 1.0].map(mark), median, laps: sorted.len() })
}

fn stops_text(car: &Car) -> String {
    let lanes_s: Option<Vec<_>> = car.stops.iter().map(|stop| stop.facts.lane_s).collect();
    match lanes_s {
        _ if car.stops.is_empty() => String::new(),
        Some(lanes_s) if lanes_s.len() <= MAX_STOPS_LISTED => {
            lanes_s.iter().map(|lane_s| format!("{lane_s:.1}")).collect::<Vec<_>>().join(" + ")
                + " s"
        }
        Some(lanes_s) => format!("{} in {}", lanes_s.len(), chart::clock(lanes_s.iter().sum())),
        None => format!("{}×", car.stops.len()),
    }
}
