//! The lap chart, and the gaps to the leader.

use std::collections::BTreeMap;

use super::chart::{self, Chart, Line, Point, Scale, Tick};
use super::race::{Car, Race};
use crate::time::Time;

/// Room for one label.
const ROW_PX: usize = 19;
const GAP_CHART_PX: usize = 320;
const LAP_TICKS: u32 = 8;
const GAP_TICKS: u32 = 6;
/// The gap chart reaches a little beyond this share of the gaps, so that a car that lost ten laps
/// does not flatten the rest.
const GAPS_SHOWN: f64 = 0.9;
const GAP_HEADROOM: f64 = 1.4;

/// A value at the end of each lap.
type Series<'a> = (&'a Car, Vec<(u32, f64)>);

pub fn positions(race: &Race) -> Option<Chart> {
    let series = race.cars.iter().map(|car| {
        let start = car.start.filter(|_| car.laps.first().is_some_and(|first| first.lap <= 1));
        let places = car.laps.iter().filter_map(|lap| Some((lap.lap, lap.position?)));
        let places = start.map(|place| (0, place)).into_iter().chain(places);
        (car, places.map(|(lap, place)| (lap, f64::from(place))).collect())
    });
    let series: Vec<Series> = series.collect();
    let x = lap_scale(race, &series)?;
    let lowest = series.iter().flat_map(|(_, places)| places).map(|place| place.1 as usize);
    let rows = lowest.fold(race.cars.len(), usize::max).min(2 * race.cars.len());
    let y = Scale { from: 0.5, to: rows as f64 + 0.5 };
    let lines =
        series.iter().map(|series| draw(series, x, y, Some(y.at(series.0.tag.key as f64 + 1.0))));
    Some(Chart {
        class: None,
        height_px: rows * ROW_PX,
        x_ticks: lap_ticks(x),
        y_ticks: y.ticks_every(1.0, |place| place.to_string()),
        lines: lines.collect(),
    })
}

/// One chart for each class.
pub fn gaps(race: &Race) -> Vec<Chart> {
    let classes = race.classes().into_iter();
    classes.filter_map(|(class, cars)| gap_chart(race, class, &cars)).collect()
}

fn gap_chart(race: &Race, class: Option<&str>, cars: &[&Car]) -> Option<Chart> {
    let mut first_across: BTreeMap<u32, Time> = BTreeMap::new();
    for (lap, at) in cars.iter().flat_map(|car| crossings(car)) {
        first_across.entry(lap).and_modify(|first| *first = at.min(*first)).or_insert(at);
    }
    let gap = |(lap, at): (u32, Time)| Some((lap, at.seconds_since(*first_across.get(&lap)?)));
    let series: Vec<Series> =
        cars.iter().map(|&car| (car, crossings(car).filter_map(gap).collect())).collect();
    let x = lap_scale(race, &series)?;
    let mut all: Vec<_> = series.iter().flat_map(|(_, gaps)| gaps).map(|gap| gap.1).collect();
    all.sort_by(f64::total_cmp);
    let reach_s = all.last()?.min(chart::quantile(&all, GAPS_SHOWN)? * GAP_HEADROOM).max(1.0);
    let y = Scale { from: -0.03 * reach_s, to: 1.03 * reach_s };
    let labels = spread_labels(&series, y);
    let lines =
        series.iter().map(|series| draw(series, x, y, labels.get(&series.0.tag.key).copied()));
    Some(Chart {
        class: class.map(Into::into),
        height_px: GAP_CHART_PX,
        x_ticks: lap_ticks(x),
        y_ticks: y.ticks(GAP_TICKS, 1.0, |gap_s| {
            if gap_s > 0.0 { format!("+{gap_s}") } else { "0".into() }
        }),
        lines: lines.collect(),
    })
}

fn crossings(car: &Car) -> impl Iterator<Item = (u32, Time)> {
    car.laps.iter().filter(|lap| lap.end_seen).map(|lap| (lap.lap, lap.ended_at))
}

/// `None` unless it is a race with two cars and two laps to compare.
fn lap_scale(race: &Race, series: &[Series]) -> Option<Scale> {
    let laps = || series.iter().flat_map(|(_, values)| values).map(|value| value.0);
    let (first, last) = (laps().min()?, laps().max()?);
    let cars = series.iter().filter(|(_, values)| !values.is_empty()).count();
    (race.session.is_race() && cars > 1 && last > first)
        .then(|| Scale { from: first.into(), to: last.into() })
}

fn lap_ticks(x: Scale) -> Vec<Tick> {
    x.ticks(LAP_TICKS, 1.0, |lap| if lap > 0.0 { lap.to_string() } else { "Grid".into() })
}

/// A place for each colored car's label, near the end of its line and clear of the others.
fn spread_labels(series: &[Series], y: Scale) -> BTreeMap<usize, f64> {
    let row = 100.0 * ROW_PX as f64 / GAP_CHART_PX as f64;
    let colored = series.iter().filter(|(car, _)| car.tag.color.is_some());
    let mut ends: Vec<_> =
        colored.filter_map(|(car, gaps)| Some((car.tag.key, y.at(gaps.last()?.1)))).collect();
    ends.sort_by(|a, b| a.1.total_cmp(&b.1));
    let mut above = f64::MIN;
    let placed = ends.iter().zip((0..ends.len()).rev()).map(|(&(key, at), below)| {
        above = at.max(above + row).min(100.0 - row * below as f64);
        (key, (above * 100.0).round() / 100.0)
    });
    placed.collect()
}

fn draw((car, values): &Series, x: Scale, y: Scale, label_at: Option<f64>) -> Line {
    let point = |&(lap, value): &(u32, f64)| -> Point { (x.at(lap.into()), y.at(value)) };
    let points: Vec<_> = values.iter().map(point).collect();
    let stopped =
        values.iter().filter(|(lap, _)| car.stops.iter().any(|stop| stop.lap == Some(*lap)));
    let lead_out = points.last().zip(label_at).map(|(&end, at)| chart::line(&[end, (100.0, at)]));
    Line {
        car: car.tag.clone(),
        path: chart::line(&points),
        lead_out: lead_out.unwrap_or_default(),
        stops: chart::dots(stopped.map(point)),
        label_at,
    }
}
