//! Fields, and the layout of their `cars` column.

use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Row, params};

use super::SessionKey;
use crate::formats::telemetry::sim::{
    CarIdx, Conditions, Flags, Phase, lap_time, rounded, time_limit,
};
use crate::race::{CarStatus, Field, FieldCar, History, Sample, SimState, Source};
use crate::store::{Error, Result, Snapshot};
use crate::time::Time;

const LAYOUT_VERSION: u8 = 1;
const CAR_BYTES: usize = 29;
const NO_COUNT: u16 = u16::MAX;
const NO_TIME: u32 = u32::MAX;

pub(super) fn pack(cars: &[FieldCar]) -> Vec<u8> {
    let count = |count: Option<u32>| {
        count.and_then(|n| n.try_into().ok()).unwrap_or(NO_COUNT).to_le_bytes()
    };
    let float = |value: Option<f64>| value.map_or(f32::NAN, |value| value as f32).to_le_bytes();
    let mut bytes = Vec::with_capacity(1 + cars.len() * CAR_BYTES);
    bytes.push(LAYOUT_VERSION);
    for car in cars {
        let position = car.position.and_then(|place| place.try_into().ok()).unwrap_or(0);
        bytes.extend([car.idx, position, car.status as u8]);
        bytes.extend(count(car.laps_complete));
        bytes.extend(count(car.incident_points));
        bytes.extend((car.progress.unwrap_or(0.0).floor() as i16).to_le_bytes());
        bytes.extend(float(car.progress.map(|progress| progress - progress.floor())));
        bytes.extend(float(car.last_lap_s));
        bytes.extend(float(car.best_lap_s));
        bytes.extend(float(car.scored_gap_s));
        bytes.extend(car.finished_s.map_or(NO_TIME, |s| (s * 1000.0).round() as u32).to_le_bytes());
    }
    bytes
}

fn unpack(bytes: &[u8; CAR_BYTES]) -> FieldCar {
    let two = |at: usize| [bytes[at], bytes[at + 1]];
    let four = |at: usize| [bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]];
    let count = |at| Some(u16::from_le_bytes(two(at))).filter(|&n| n != NO_COUNT).map(u32::from);
    let float = |at| f64::from(f32::from_le_bytes(four(at)));
    let finished_ms = Some(u32::from_le_bytes(four(25))).filter(|&ms| ms != NO_TIME);
    FieldCar {
        idx: bytes[0],
        position: Some(bytes[1].into()).filter(|&place| place > 0),
        status: CarStatus::ALL.get(usize::from(bytes[2])).copied().unwrap_or_default(),
        laps_complete: count(3),
        incident_points: count(5),
        progress: Some(f64::from(i16::from_le_bytes(two(7))) + float(9)).filter(|p| p.is_finite()),
        last_lap_s: lap_time(float(13)),
        best_lap_s: lap_time(float(17)),
        scored_gap_s: time_limit(float(21)).map(|gap_s| rounded(gap_s, 4)),
        finished_s: finished_ms.map(|ms| f64::from(ms) / 1000.0),
    }
}

fn packed_cars(value: ValueRef<'_>) -> FromSqlResult<&[[u8; CAR_BYTES]]> {
    match value.as_blob()? {
        [LAYOUT_VERSION, cars @ ..] => Ok(cars.as_chunks().0),
        _ => Err(FromSqlError::InvalidType),
    }
}

struct Cars(Vec<FieldCar>);

impl FromSql for Cars {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        Ok(Self(packed_cars(value)?.iter().map(unpack).collect()))
    }
}

fn read(row: &Row) -> rusqlite::Result<Field> {
    Ok(Field {
        at: row.get(0)?,
        session_s: row.get(1)?,
        official: row.get(2)?,
        state: SimState {
            phase: row.get::<_, Option<u32>>(3)?.and_then(Phase::from_code),
            flags: row.get::<_, Option<u32>>(4)?.map(Flags),
            time_remaining_s: row.get(5)?,
            laps_remaining: row.get(6)?,
            pits_open: row.get(7)?,
            pace_mode: row.get(8)?,
        },
        conditions: Conditions {
            air_temp_c: row.get(9)?,
            track_temp_c: row.get(10)?,
            air_pressure_pa: row.get(11)?,
            air_density: row.get(12)?,
            fog_pct: row.get(13)?,
            precip_pct: row.get(14)?,
        },
        cars: row.get::<_, Cars>(15)?.0,
    })
}

impl Snapshot<'_> {
    /// The field as it stood `at` a time, or the newest.
    pub(super) fn field(
        &self,
        session: SessionKey,
        source: Source,
        at: Option<Time>,
    ) -> Result<Option<Field>> {
        match at {
            Some(at) => self.row(sql!("race/field_at"), params![session, source, at], read),
            None => self.row(sql!("race/newest_field"), params![session, source], read),
        }
    }
}

/// The fields that one source gave of one session.
pub struct StoredFields<'a> {
    pub(super) db: &'a Snapshot<'a>,
    pub(super) session: SessionKey,
    pub(super) source: Source,
}

impl StoredFields<'_> {
    fn sample(&self, sql: &str, idx: CarIdx, session_s: f64) -> Result<Option<Sample>> {
        self.db.row(sql, params![self.session, self.source, session_s], |row| {
            let packed = packed_cars(row.get_ref(1)?)?.iter().find(|car| car[0] == idx);
            let car = packed.map(unpack).unwrap_or_default();
            let seen = !matches!(car.status, CarStatus::Absent | CarStatus::Towed);
            Ok(Sample { session_s: row.get(0)?, progress: car.progress, seen })
        })
    }
}

impl History for StoredFields<'_> {
    type Error = Error;

    fn until(&mut self, idx: CarIdx, session_s: f64) -> Result<Option<Sample>> {
        self.sample(sql!("race/cars_until"), idx, session_s)
    }

    fn after(&mut self, idx: CarIdx, session_s: f64) -> Result<Option<Sample>> {
        self.sample(sql!("race/cars_after"), idx, session_s)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cars_come_back_as_they_were_packed() {
        let known = FieldCar {
            idx: 71,
            position: Some(12),
            status: CarStatus::InStall,
            laps_complete: Some(801),
            progress: Some(-0.25),
            last_lap_s: Some(473.4045),
            best_lap_s: Some(19.301),
            finished_s: Some(86_412.345),
            scored_gap_s: Some(27.9787),
            incident_points: Some(0),
        };
        let cars = [known, FieldCar::default()];
        assert_eq!(Cars::column_result(ValueRef::Blob(&pack(&cars))).unwrap().0, cars);
    }
}
