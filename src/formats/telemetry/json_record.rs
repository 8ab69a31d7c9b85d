//! One JSON record: in an envelope that names its subject, or bare and known by its keys.

use std::borrow::Cow;
use std::fmt;
use std::sync::LazyLock;

use jiff::tz::TimeZone;
use regex::{Captures, Regex};
use serde::Deserialize;
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::frame::{Frame, Variable};
use super::loose::{Number, finite};
use super::publisher::Published;
use super::sim::Conditions;
use super::{Record, SessionInfo};
use crate::time::Time;

const FRAME: &str = "irsdk.frame";
const SESSION_INFO: &str = "irsdk.session_info";

/// Keys that give a bare record away, tried in this order.
const TELLTALES: [(&str, &[&str]); 10] = [
    (SESSION_INFO, &["WeekendInfo", "DriverInfo", "yaml"]),
    ("iracing.session", &["drivers"]),
    ("iracing.standings", &["leader_car_idx"]),
    ("iracing.lap_timing", &["cars"]),
    ("iracing.pit", &["event"]),
    ("iracing.incident", &["delta", "total"]),
    ("iracing.telemetry", &["CarIdx", "display_name", "CarDistAhead", "CarDistBehind"]),
    (
        "iracing.session_state",
        &[
            "session_type",
            "time_remaining_s",
            "flag_bits",
            "caution",
            "green",
            "pits_open",
            "pace_mode",
        ],
    ),
    (
        "iracing.track_conditions",
        &["air_temp_c", "track_temp_c", "air_pressure_pa", "air_density", "fog_pct", "precip_pct"],
    ),
    (
        "iracing.stint",
        &[
            "fuel_level_l",
            "fuel_pct",
            "avg_fuel_lap_l",
            "est_laps_remaining",
            "stint_laps",
            "tire_wear_pct",
        ],
    ),
];

/// A record, and its own time if it has one.
pub fn parse(text: &str, zone: &TimeZone) -> Result<(Option<Time>, Record), String> {
    parse_strictly(text, zone).or_else(|fault| match without_nan(text) {
        Cow::Owned(mended) if mended != text => parse_strictly(&mended, zone),
        _ => Err(fault),
    })
}

/// Python writes NaN and Infinity bare, which is not JSON. They mean unknown.
fn without_nan(text: &str) -> Cow<'_, str> {
    static TOKENS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"("(?:[^"\\]|\\.)*")|-?Infinity|NaN"#).expect("a fixed pattern")
    });
    if !text.contains("NaN") && !text.contains("Infinity") {
        return text.into();
    }
    TOKENS.replace_all(text, |found: &Captures| {
        found.get(1).map_or("null", |text| text.as_str()).to_owned()
    })
}

fn parse_strictly(text: &str, zone: &TimeZone) -> Result<(Option<Time>, Record), String> {
    // Nearly every line is a frame, so one pass reads it as that, and other records take a second.
    let mut scan = Scan::default();
    let mut source = serde_json::Deserializer::from_str(text);
    let scanned =
        source.deserialize_map(Level { scan: &mut scan, outer: true }).and_then(|()| source.end());
    let is_frame = scan.subject.as_deref().map_or(scan.frame.has_time(), |name| name == FRAME);
    let invalid = |error| format!("the line is not a JSON record: {error}");
    if is_frame {
        scanned.map_err(invalid)?;
        if !scan.frame.has_time() {
            return Err("the frame has no usable SessionTime".into());
        }
        return Ok((time(&scan.timestamp, zone)?, Record::Frame(scan.frame)));
    }
    let line: Value = serde_json::from_str(text).map_err(invalid)?;
    let data = line.get("data").filter(|data| data.is_object()).unwrap_or(&line);
    let subject = line["subject"].as_str().or_else(|| subject_by_keys(data));
    let subject =
        subject.ok_or("the record has no `subject`, nor the keys of any that racelog reads")?;
    let timestamp =
        if line["timestamp"].is_null() { &data["timestamp"] } else { &line["timestamp"] };
    Ok((time(timestamp, zone)?, other_record(subject, data)?))
}

fn subject_by_keys(data: &Value) -> Option<&'static str> {
    let placed = |cars: &Vec<Value>| cars.iter().any(|car| car.get("pos").is_some());
    if data["cars"].as_array().is_some_and(placed) {
        return Some("iracing.standings");
    }
    let told = TELLTALES.iter().find(|(_, keys)| keys.iter().any(|key| data.get(key).is_some()));
    told.map(|&(subject, _)| subject)
}

fn other_record(subject: &str, data: &Value) -> Result<Record, String> {
    let published = match subject {
        SESSION_INFO => return Ok(Record::SessionInfo(SessionInfo::from_json(data)?.into())),
        "iracing.session" => Deserialize::deserialize(data).map(Published::Session),
        "iracing.telemetry" => Deserialize::deserialize(data).map(Published::Telemetry),
        "iracing.standings" => Deserialize::deserialize(data).map(Published::Standings),
        "iracing.lap_timing" => Deserialize::deserialize(data).map(Published::LapTiming),
        "iracing.session_state" => Deserialize::deserialize(data).map(Published::SessionState),
        "iracing.incident" => Deserialize::deserialize(data).map(Published::Incident),
        "iracing.pit" => Deserialize::deserialize(data).map(Published::Pit),
        "iracing.track_conditions" => conditions(data).map(Published::TrackConditions),
        "iracing.stint" => Deserialize::deserialize(data).map(Published::Stint),
        _ => return Err(format!("the subject {subject:.60} is not one that racelog reads")),
    };
    match published.map_err(|error| format!("{subject}: {:.200}", error.to_string()))? {
        Published::Telemetry(car) if car.idx.is_none() => {
            Err(format!("{subject}: no usable `CarIdx`"))
        }
        Published::Incident(incident) if incident.delta.or(incident.total).is_none() => {
            Err(format!("{subject}: no usable `delta` or `total`"))
        }
        published => Ok(Record::Published(published, 0)),
    }
}

fn conditions(data: &Value) -> serde_json::Result<Conditions> {
    let get = |key| Number::deserialize(&data[key]).map(|Number(value)| finite(value));
    Ok(Conditions {
        air_temp_c: get("air_temp_c")?,
        track_temp_c: get("track_temp_c")?,
        air_pressure_pa: get("air_pressure_pa")?,
        air_density: get("air_density")?,
        fog_pct: get("fog_pct")?,
        precip_pct: get("precip_pct")?,
    })
}

fn time(timestamp: &Value, zone: &TimeZone) -> Result<Option<Time>, String> {
    let read = match timestamp {
        Value::Null => return Ok(None),
        Value::String(text) if text.trim().is_empty() => return Ok(None),
        Value::String(text) => {
            text.trim().parse().map_or_else(|_| Time::parse(text, zone).ok(), Time::from_epoch)
        }
        other => other.as_f64().and_then(Time::from_epoch),
    };
    let fault = || {
        format!("the timestamp {:.60} is neither epoch seconds nor ISO 8601", timestamp.to_string())
    };
    read.map(Some).ok_or_else(fault)
}

#[derive(Default)]
struct Scan {
    subject: Option<String>,
    timestamp: Value,
    frame: Box<Frame>,
}

enum Key {
    Subject,
    Timestamp,
    Data,
    Variable(Variable),
    Other,
}

impl<'de> Deserialize<'de> for Key {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        source.deserialize_str(Key::Other)
    }
}

impl Visitor<'_> for Key {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_str<E>(self, key: &str) -> Result<Self, E> {
        Ok(match key {
            "subject" => Self::Subject,
            "timestamp" => Self::Timestamp,
            "data" => Self::Data,
            _ => Variable::named(key).map_or(Self::Other, Self::Variable),
        })
    }
}

/// The line's object, or the one under its `data`.
struct Level<'s> {
    scan: &'s mut Scan,
    outer: bool,
}

impl<'de> DeserializeSeed<'de> for Level<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, source: D) -> Result<(), D::Error> {
        source.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for Level<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let Self { scan, outer } = self;
        while let Some(key) = map.next_key()? {
            match key {
                Key::Subject if outer => scan.subject = map.next_value()?,
                Key::Data if scan.subject.as_ref().is_some_and(|name| name != FRAME) => {
                    return Err(de::Error::custom("not a frame"));
                }
                Key::Data if outer => map.next_value_seed(Level { scan, outer: false })?,
                Key::Timestamp => {
                    let timestamp: Value = map.next_value()?;
                    if scan.timestamp.is_null() || (outer && !timestamp.is_null()) {
                        scan.timestamp = timestamp;
                    }
                }
                Key::Variable(variable @ Variable::Cars(_)) => {
                    map.next_value_seed(Slots(&mut scan.frame, variable))?
                }
                Key::Variable(variable) => {
                    scan.frame.set(variable, 0, map.next_value::<Number>()?.0)
                }
                _ => map.next_value::<IgnoredAny>().map(drop)?,
            }
        }
        Ok(())
    }
}

/// An array with a slot for each car, read straight into the frame.
struct Slots<'f>(&'f mut Frame, Variable);

impl<'de> DeserializeSeed<'de> for Slots<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, source: D) -> Result<(), D::Error> {
        source.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Slots<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an array with a number for each car")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut values: A) -> Result<(), A::Error> {
        let mut slot = 0;
        while let Some(Number(value)) = values.next_element()? {
            self.0.set(self.1, slot, value);
            slot += 1;
        }
        Ok(())
    }
}
