//! The order to publish: that on track where it is known, and the sim's scoring where it is not.

use super::Tick;
use super::car::Car;
use crate::formats::telemetry::sim::{Phase, place};
use crate::race::FieldCar;

/// The cars in order of position, and whether that order is the sim's.
pub fn field_cars(cars: &[Car], tick: &Tick, finish_unseen: bool) -> (bool, Vec<FieldCar>) {
    let scored = |car: &Car| {
        let in_text = car.score.and_then(|score| place(score.position?.into()));
        let on_grid = car.grid_position.map(|slot| slot + 1).filter(|_| !tick.state.has_started());
        car.sim_position.or(in_text).or(on_grid)
    };
    let followed = tick.race && tick.whole_field && cars.iter().any(|car| car.position.is_some());
    let racing =
        tick.state.has_started() && tick.state.phase != Some(Phase::CoolDown) && !finish_unseen;
    let official = !followed || (!racing && cars.iter().any(|car| scored(car).is_some()));

    // Some cars have a place from another source than the rest, and are slotted in at that place:
    // one that has not been seen on track, and the only car of a single car's file.
    let is_slotted = |car: &Car| match official {
        true => !tick.whole_field && car.sim_position.is_some(),
        false => car.position.is_none() && scored(car).is_some(),
    };
    let (mut slotted, mut order): (Vec<&Car>, Vec<&Car>) =
        cars.iter().partition(|car| is_slotted(car));
    let best_lap_s = |car: &Car| car.timing.best_lap_s.filter(|_| !tick.race);
    if official {
        let key = |car: &Car| {
            (scored(car).unwrap_or(u32::MAX), best_lap_s(car).map_or(u64::MAX, f64::to_bits))
        };
        order.sort_by_key(|car| key(car));
    }
    let is_placed = |car: &Car| scored(car).or(car.position).is_some() || best_lap_s(car).is_some();
    slotted.sort_by_key(|car| scored(car));
    for car in slotted {
        let placed = order.iter().take_while(|car| is_placed(car)).count();
        order.insert(scored(car).map_or(placed, |place| placed.min(place as usize - 1)), car);
    }

    let leader_laps = order.first().and_then(|car| car.score?.laps_complete);
    let lines = order.into_iter().zip(1..).map(|(car, nth)| {
        let position = if official && is_slotted(car) {
            car.sim_position
        } else {
            is_placed(car).then_some(nth)
        };
        FieldCar { position, ..field_car(car, leader_laps, finish_unseen) }
    });
    (official, lines.collect())
}

fn field_car(car: &Car, leader_laps: Option<u32>, finish_unseen: bool) -> FieldCar {
    let score = car.score.unwrap_or_default();
    // After a finish that was not seen, the distance may include a cool-down lap.
    let progress =
        car.motion.progress().filter(|_| !finish_unseen || score.laps_complete.is_none());
    let driven = progress.map(|progress| progress as u32);
    let on_lead_lap = score.laps_complete == leader_laps && leader_laps > Some(0);
    FieldCar {
        idx: car.idx,
        position: None,
        status: car.motion.status,
        laps_complete: car.finished.map(|crossing| crossing.lap).or(driven).or(score.laps_complete),
        progress: car.motion.progress(),
        last_lap_s: if driven.is_some() { car.timing.last_lap_s } else { score.last_time },
        best_lap_s: car.timing.best_lap_s,
        finished_s: car.finished.map(|crossing| crossing.session_s),
        scored_gap_s: score.time.filter(|_| on_lead_lap),
        incident_points: car.incident_points(),
    }
}
