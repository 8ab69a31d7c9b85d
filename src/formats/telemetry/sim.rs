//! The sim's vocabulary, which every telemetry format shares.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Anything longer is the sim's way of saying "unlimited", which is about 604,800.
const LONGEST_TIME_S: f64 = 600_000.0;
const UNLIMITED_LAPS: u32 = 32_767;

/// The slot of a car in the sim's arrays.
pub type CarIdx = u8;

/// A lap time to the sim's own precision. It writes -1 or 0 for none.
pub fn lap_time(seconds: f64) -> Option<f64> {
    (seconds > 0.0 && seconds < LONGEST_TIME_S).then(|| rounded(seconds, 4))
}

pub fn time_limit(seconds: f64) -> Option<f64> {
    (0.0..LONGEST_TIME_S).contains(&seconds).then_some(seconds)
}

/// A count of laps, points or places. The sim writes -1 for unknown.
pub fn count(value: f64) -> Option<u32> {
    (0.0..f64::from(UNLIMITED_LAPS)).contains(&value).then_some(value as u32)
}

/// A place counted from 1. The sim writes 0 for none.
pub fn place(value: f64) -> Option<u32> {
    count(value).filter(|&place| place > 0)
}

pub fn car_idx(value: f64) -> Option<CarIdx> {
    CarIdx::try_from(count(value)?).ok()
}

pub fn rounded(value: f64, decimals: i32) -> f64 {
    let scale = 10f64.powi(decimals);
    // Adding zero turns -0 into 0.
    (value * scale).round() / scale + 0.0
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SessionKind {
    Practice,
    Qualifying,
    Race,
}

impl SessionKind {
    /// From a type such as `Lone Qualify` or `RACE`. Warm-ups and testing count as practice.
    pub fn of(session_type: &str) -> Self {
        let name = session_type.to_lowercase();
        let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
        if has(&["qual"]) {
            Self::Qualifying
        } else if has(&["race", "heat", "feature", "consolation"]) {
            Self::Race
        } else {
            Self::Practice
        }
    }

    /// A session that names no type is taken to be a race.
    pub fn is_race(session_type: Option<&str>) -> bool {
        session_type.is_none_or(|name| Self::of(name) == Self::Race)
    }

    /// Names session `index` of an event's timetable. The sim and its results downloads number
    /// sessions differently, but agree on this.
    pub fn part(timetable: &[Self], index: usize) -> String {
        let Some(&kind) = timetable.get(index) else { return format!("session{index}") };
        let nth = timetable[..=index].iter().filter(|&&other| other == kind).count();
        match (kind, nth) {
            (Self::Race, _) if timetable[index + 1..].contains(&kind) => format!("heat{nth}"),
            (Self::Race, _) => "race".into(),
            (Self::Qualifying, 1) => "qualifying".into(),
            (Self::Qualifying, _) => format!("qualifying{nth}"),
            (Self::Practice, 1) => "practice".into(),
            (Self::Practice, _) => format!("practice{nth}"),
        }
    }
}

/// How far a session has come. Practice, too, is `running`.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    GetInCar = 1,
    WarmUp,
    Parade,
    Running,
    Checkered,
    CoolDown,
}

impl Phase {
    pub fn from_code(code: u32) -> Option<Self> {
        use Phase::{Checkered, CoolDown, GetInCar, Parade, Running, WarmUp};
        let all = [GetInCar, WarmUp, Parade, Running, Checkered, CoolDown];
        all.into_iter().find(|&phase| phase as u32 == code)
    }
}

/// The sim's `SessionFlags`, for the session or for one car.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Flags(pub u32);

impl Flags {
    pub const CHECKERED: Self = Self(0x1);
    pub const WHITE: Self = Self(0x2);
    pub const GREEN: Self = Self(0x4);
    pub const RED: Self = Self(0x10);
    pub const ONE_TO_GREEN: Self = Self(0x200);
    /// Shown or waving.
    pub const CAUTION: Self = Self(0x4000 | 0x8000);
    pub const BLACK: Self = Self(0x1_0000);
    pub const DISQUALIFIED: Self = Self(0x2_0000);
    pub const FURLED: Self = Self(0x8_0000);
    pub const REPAIR: Self = Self(0x10_0000);

    const NAMES: [(Self, &str); 13] = [
        (Self::CHECKERED, "checkered"),
        (Self::WHITE, "white"),
        (Self::GREEN, "green"),
        (Self(0x8 | 0x100), "yellow"),
        (Self::RED, "red"),
        (Self(0x20), "blue"),
        (Self(0x40), "debris"),
        (Self::ONE_TO_GREEN, "one_to_green"),
        (Self::CAUTION, "caution"),
        (Self::BLACK, "black"),
        (Self::DISQUALIFIED, "disqualified"),
        (Self::FURLED, "furled"),
        (Self::REPAIR, "repair"),
    ];

    /// The top bit makes some writers' numbers negative.
    pub fn from_number(number: f64) -> Option<Self> {
        number.is_finite().then_some(Self(number as i64 as u32))
    }

    pub fn has(self, any: Self) -> bool {
        self.0 & any.0 != 0
    }

    pub fn with(self, flag: Self, shown: bool) -> Self {
        Self(if shown { self.0 | flag.0 } else { self.0 & !flag.0 })
    }

    pub fn names(self) -> Vec<String> {
        let shown = Self::NAMES.iter().filter(|(flag, _)| self.has(*flag));
        shown.map(|&(_, name)| name.into()).collect()
    }
}

/// The weather. What was not recorded is null.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Conditions {
    pub air_temp_c: Option<f64>,
    pub track_temp_c: Option<f64>,
    pub air_pressure_pa: Option<f64>,
    /// In kg/m³.
    pub air_density: Option<f64>,
    pub fog_pct: Option<f64>,
    pub precip_pct: Option<f64>,
}

impl Conditions {
    /// Without the noise of the sim's 32-bit numbers.
    pub fn rounded(self) -> Self {
        let round = |value: Option<f64>, decimals| value.map(|value| rounded(value, decimals));
        Self {
            air_temp_c: round(self.air_temp_c, 2),
            track_temp_c: round(self.track_temp_c, 2),
            air_pressure_pa: round(self.air_pressure_pa, 0),
            air_density: round(self.air_density, 4),
            fog_pct: round(self.fog_pct, 1),
            precip_pct: round(self.precip_pct, 1),
        }
    }
}

/// A car and whoever is driving it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// Results downloads have none.
    pub idx: Option<CarIdx>,
    /// Its number, as text: "7" and "07" are two cars.
    pub car: String,
    pub name: String,
    pub team: Option<String>,
    pub class: Option<String>,
    pub class_id: Option<i64>,
}

impl Entry {
    /// Stands before the slot of a car whose number is unknown, so that it passes for no number.
    pub const UNNUMBERED: &str = "idx ";
    pub const UNKNOWN_DRIVER: &str = "Unknown driver";

    pub fn new(idx: CarIdx, car: Option<String>, name: Option<String>) -> Self {
        Self {
            idx: Some(idx),
            car: car.unwrap_or_else(|| format!("{}{idx}", Self::UNNUMBERED)),
            name: name.unwrap_or_else(|| Self::UNKNOWN_DRIVER.into()),
            ..Self::default()
        }
    }
}

/// The cars of a session.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Roster {
    pub entries: Vec<Entry>,
    /// The slots of pace cars and spectators.
    pub bystanders: Vec<CarIdx>,
}

impl Roster {
    /// Adds a car. Answers name cars by number, so a number that is taken becomes "7/2".
    pub fn add(&mut self, mut entry: Entry) {
        if entry.idx.is_some_and(|idx| self.get(idx).is_some()) {
            return;
        }
        let number = entry.car.clone();
        let mut holders = 1;
        while self.entries.iter().any(|other| other.car == entry.car) {
            holders += 1;
            entry.car = format!("{number}/{holders}");
        }
        self.entries.push(entry);
    }

    pub fn get(&self, idx: CarIdx) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.idx == Some(idx))
    }

    /// The car in a slot, with a stand-in if it is not listed. `None` for a bystander.
    pub fn competitor(&self, idx: CarIdx) -> Option<Entry> {
        let unlisted = || (!self.bystanders.contains(&idx)).then(|| Entry::new(idx, None, None));
        self.get(idx).cloned().or_else(unlisted)
    }
}
