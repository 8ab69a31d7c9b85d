//! The state of a session as a whole: its phase, flags and clock.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Event, EventKind, Facts, Stamp};
use crate::formats::telemetry::Frame;
use crate::formats::telemetry::publisher::{PaceMode, StateRecord};
use crate::formats::telemetry::sim::{Flags, Phase, rounded};

const PACE_MODES: [&str; 5] = [
    "single_file_start",
    "double_file_start",
    "single_file_restart",
    "double_file_restart",
    "not_pacing",
];

/// The state as the sim's variables give it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SimState {
    pub phase: Option<Phase>,
    pub flags: Option<Flags>,
    pub time_remaining_s: Option<f64>,
    pub laps_remaining: Option<u32>,
    pub pits_open: Option<bool>,
    pub pace_mode: Option<u32>,
}

impl SimState {
    /// With what `frame` says. Whatever it lacks stays as it was.
    pub fn after(self, frame: &Frame) -> Self {
        Self {
            phase: frame.phase().or(self.phase),
            flags: frame.flags().or(self.flags),
            time_remaining_s: frame.time_remaining_s(),
            laps_remaining: frame.laps_remaining(),
            pits_open: frame.pits_open().or(self.pits_open),
            pace_mode: frame.pace_mode().or(self.pace_mode),
        }
    }

    /// The flags that are for everyone. The rest are for the car on the recording PC.
    pub fn track_flags(&self) -> Flags {
        let shown = [Flags::WHITE, Flags::RED, Flags::CAUTION].into_iter();
        let flags = shown.fold(Flags::default(), |flags, flag| flags.with(flag, self.shows(flag)));
        let flags =
            flags.with(Flags::ONE_TO_GREEN, self.shows(Flags::ONE_TO_GREEN) && !self.is_green());
        flags.with(Flags::GREEN, self.is_green()).with(Flags::CHECKERED, self.is_checkered())
    }

    /// The same but for the clock, the lap count and one car's flags.
    pub fn is_like(&self, other: &Self) -> bool {
        let gist =
            |state: &Self| (state.phase, state.track_flags(), state.pits_open, state.pace_mode);
        gist(self) == gist(other)
    }

    fn shows(&self, flag: Flags) -> bool {
        self.flags.is_some_and(|flags| flags.has(flag))
    }

    pub fn has_started(&self) -> bool {
        self.phase.is_none_or(|phase| phase >= Phase::Running)
    }

    pub fn is_checkered(&self) -> bool {
        self.phase >= Some(Phase::Checkered) || self.shows(Flags::CHECKERED)
    }

    pub fn is_neutralised(&self) -> bool {
        self.shows(Flags::CAUTION) || self.shows(Flags::RED)
    }

    /// The sim sets its green bit only for a few seconds, so green is the absence of all else.
    fn is_green(&self) -> bool {
        self.has_started() && !self.is_checkered() && !self.is_neutralised()
    }

    pub fn describe(&self, session_type: Option<&str>) -> SessionState {
        let pace_mode = self.pace_mode.and_then(|mode| PACE_MODES.get(mode as usize));
        SessionState {
            session_type: session_type.map(Into::into),
            phase: self.phase,
            time_remaining_s: self.time_remaining_s.map(|seconds| rounded(seconds, 1)),
            laps_remaining: self.laps_remaining,
            flag_bits: self.flags,
            caution: self.flags.map(|flags| flags.has(Flags::CAUTION)),
            green: (self.phase.is_some() || self.flags.is_some()).then(|| self.is_green()),
            pits_open: self.pits_open,
            pace_mode: pace_mode.map(|&name| PaceMode::Text(name.into())),
        }
    }
}

/// Null means unknown, or for what remains, unlimited.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SessionState {
    pub session_type: Option<String>,
    pub phase: Option<Phase>,
    pub time_remaining_s: Option<f64>,
    pub laps_remaining: Option<u32>,
    /// The sim's `SessionFlags`.
    pub flag_bits: Option<Flags>,
    /// A full-course caution is out.
    pub caution: Option<bool>,
    /// The session is running, with no caution, red or checkered flag.
    pub green: Option<bool>,
    pub pits_open: Option<bool>,
    /// How the field lines up behind the pace car. It says nothing under green.
    pub pace_mode: Option<PaceMode>,
}

impl SessionState {
    /// The flags that are out, whether the bits or the other fields say so.
    pub fn flags(&self) -> Flags {
        let mut flags = self.flag_bits.unwrap_or_default();
        let checkered = (self.phase >= Some(Phase::Checkered)).then_some(true);
        let stated = [
            (Flags::CAUTION, self.caution),
            (Flags::GREEN, self.green),
            (Flags::CHECKERED, checkered),
        ];
        for (flag, shown) in stated {
            flags = shown.map_or(flags, |shown| flags.with(flag, shown));
        }
        // The sim leaves this bit on in sessions that have no start.
        flags.with(Flags::ONE_TO_GREEN, flags.has(Flags::ONE_TO_GREEN) && self.green != Some(true))
    }

    /// Nothing says that the cars are kept from racing.
    pub fn allows_racing(&self) -> bool {
        let flags = self.flags();
        let halted =
            [Flags::CAUTION, Flags::RED, Flags::CHECKERED].iter().any(|&flag| flags.has(flag));
        // A publisher that copies the green bit says `green: false` for most of a race.
        let copied_bit = self.phase.is_none()
            && self.flag_bits.is_some_and(|bits| !bits.has(Flags::ONE_TO_GREEN));
        !halted && (self.green != Some(false) || copied_bit)
    }

    /// The same but for the clock and the lap count.
    pub fn is_like(&self, other: &Self) -> bool {
        let timeless =
            |state: &Self| Self { time_remaining_s: None, laps_remaining: None, ..state.clone() };
        timeless(self) == timeless(other)
    }
}

impl From<StateRecord> for SessionState {
    fn from(record: StateRecord) -> Self {
        let implied = SimState { flags: record.flag_bits, ..SimState::default() }.describe(None);
        let caution = record.caution.or(implied.caution);
        Self {
            session_type: record.session_type,
            time_remaining_s: record.time_remaining_s,
            caution,
            green: record.green.or(implied.green.map(|green| green && caution != Some(true))),
            pits_open: record.pits_open,
            pace_mode: record.pace_mode,
            ..implied
        }
    }
}

/// An event for each flag that has come out.
pub fn flag_events(
    before: Flags,
    now: Flags,
    stamp: Stamp,
    lap: Option<u32>,
) -> impl Iterator<Item = Event> {
    let news = [Flags::GREEN, Flags::CAUTION, Flags::RED, Flags::WHITE, Flags::CHECKERED];
    news.into_iter().filter(move |&flag| now.has(flag) && !before.has(flag)).map(move |flag| {
        let facts = Facts { flag: flag.names().pop(), ..Facts::default() };
        Event::new(EventKind::Flag, stamp, lap, Vec::new(), facts).numbered(flag.0)
    })
}
