//! The order of a session, in one form whatever its source.

use super::{CarStatus, Field, FieldCar};
use crate::formats::telemetry::publisher::Timing;
use crate::formats::telemetry::sim::{Entry, Roster, rounded};

/// One car's line on the timing screen. `None` is unknown.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Standing {
    pub entry: Entry,
    pub pos: Option<u32>,
    pub class_pos: Option<u32>,
    /// The lap being driven; for a car that is not running, its laps complete.
    pub lap: Option<u32>,
    /// Whole laps behind the leader, in a race.
    pub laps_down: Option<u32>,
    /// Outside races, gaps are between best laps.
    pub gap_leader_s: Option<f64>,
    pub gap_ahead_s: Option<f64>,
    pub last_lap_s: Option<f64>,
    pub best_lap_s: Option<f64>,
    pub current_lap_time_s: Option<f64>,
    pub delta_best_s: Option<f64>,
    pub incident_points: Option<u32>,
    pub status: Option<CarStatus>,
    /// The rest comes only with official results.
    pub start_pos: Option<u32>,
    pub reason_out: Option<String>,
    pub drivers: Vec<String>,
}

impl Standing {
    /// Sets each gap to the car ahead from the gaps to the leader. That is sound only when all
    /// were taken at one spot, as in results.
    pub fn difference_gaps(standings: &mut [Self]) {
        let mut ahead_s = Some(0.0);
        for standing in standings {
            let gaps = standing.gap_leader_s.zip(ahead_s);
            let gap_s = gaps.map(|(own_s, ahead_s)| rounded(own_s - ahead_s, 4));
            standing.gap_ahead_s = gap_s.filter(|&gap_s| gap_s >= 0.0);
            ahead_s = standing.gap_leader_s;
        }
    }
}

/// A line for each car of the field. Gaps on track need history, and are left to [`super::Gaps`].
pub fn field_standings(
    field: &Field,
    roster: &Roster,
    race: bool,
    whole_field: bool,
) -> Vec<Standing> {
    let leader = field.cars.first().copied().unwrap_or_default();
    let over = race && field.official && field.state.is_checkered();
    let mut standings: Vec<Standing> = Vec::with_capacity(field.cars.len());
    for car in &field.cars {
        let entry = roster.get(car.idx).cloned().unwrap_or_else(|| Entry::new(car.idx, None, None));
        let class_ahead = standings.iter().filter(|ahead| ahead.entry.class_id == entry.class_id);
        let best_gap =
            || Some(rounded(car.best_lap_s? - leader.best_lap_s?, 4)).filter(|&gap| gap >= 0.0);
        standings.push(Standing {
            pos: car.position,
            class_pos: car.position.map(|_| class_ahead.count() as u32 + 1),
            lap: if over { car.laps_complete } else { lap(car) },
            // Until the finish, scoring puts everyone a lap down as the leader crosses the line.
            laps_down: laps_down(&leader, car, over).filter(|_| race && (over || !field.official)),
            gap_leader_s: if race {
                car.scored_gap_s.filter(|_| field.official)
            } else {
                best_gap()
            },
            last_lap_s: car.last_lap_s,
            best_lap_s: car.best_lap_s,
            incident_points: car.incident_points,
            status: Some(car.status).filter(|_| whole_field || car.progress.is_some()),
            entry,
            ..Standing::default()
        });
    }
    if let Some(first) = standings.first_mut().filter(|first| first.pos == Some(1)) {
        first.gap_leader_s = Some(0.0);
    }
    Standing::difference_gaps(&mut standings);
    standings
}

fn lap(car: &FieldCar) -> Option<u32> {
    match car.progress {
        Some(progress) if car.finished_s.is_none() => Some((progress + 1.0) as u32),
        _ => car.laps_complete,
    }
}

fn laps_down(leader: &FieldCar, car: &FieldCar, over: bool) -> Option<u32> {
    let distance = |car: &FieldCar| {
        let running = car.progress.filter(|_| car.finished_s.is_none() && !over);
        running.or(car.laps_complete.map(f64::from))
    };
    Some((distance(leader)? - distance(car)?) as u32)
}

/// Joins a publisher's newest standings and lap timing. Cars with no place come last.
pub fn published_standings(order: &[Timing], laps: &[Timing], roster: &Roster) -> Vec<Standing> {
    let find = |list: &[Timing], idx| list.iter().find(|car| car.car_idx == Some(idx)).cloned();
    let mut slots: Vec<_> = order.iter().chain(laps).filter_map(|car| car.car_idx).collect();
    slots.sort_unstable();
    slots.dedup();
    let line = |idx| {
        let placed = find(order, idx).unwrap_or_default();
        let timed = find(laps, idx).unwrap_or_default();
        Some(Standing {
            entry: roster.competitor(idx)?,
            pos: placed.pos,
            class_pos: placed.class_pos,
            lap: placed.lap.max(timed.lap),
            gap_leader_s: placed.gap_leader_s.or((placed.pos == Some(1)).then_some(0.0)),
            gap_ahead_s: placed.gap_ahead_s,
            last_lap_s: if timed.lap >= placed.lap {
                timed.last_lap_s.or(placed.last_lap_s)
            } else {
                placed.last_lap_s.or(timed.last_lap_s)
            },
            best_lap_s: timed.best_lap_s,
            current_lap_time_s: timed.current_lap_time_s,
            delta_best_s: timed.delta_best_s,
            ..Standing::default()
        })
    };
    let mut standings: Vec<_> = slots.into_iter().filter_map(line).collect();
    standings.sort_by_key(|standing| standing.pos.unwrap_or(u32::MAX));
    standings
}
