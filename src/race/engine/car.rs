//! One car, frame by frame.

use serde::{Deserialize, Serialize};

use super::Tick;
use super::excursion::Excursion;
use super::motion::{Motion, Step};
use super::pits::Visit;
use super::sectors::{Sectors, Split};
use super::timing::{Crossing, Timing};
use crate::formats::telemetry::sim::{CarIdx, Entry, Flags, rounded};
use crate::formats::telemetry::{CarSample, Score};
use crate::race::field::along_track;
use crate::race::{CarStatus, Event, EventKind, Facts, Lap, Output, Participant, Stamp};

/// The sim raises one incident in steps (1x, 2x, 4x) that come within this long of each other.
const SAME_INCIDENT_S: f64 = 3.0;
const CAR_FLAGS: [Flags; 4] = [Flags::BLACK, Flags::DISQUALIFIED, Flags::FURLED, Flags::REPAIR];

/// A car as something began to happen to it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Onset {
    pub stamp: Stamp,
    pub position: Option<u32>,
    lap: Option<u32>,
    driver: Participant,
    class: Option<String>,
    lap_pct: Option<f64>,
    flags: Flags,
}

impl Onset {
    pub fn event(&self, kind: EventKind, other: Option<Participant>, facts: Facts) -> Event {
        let (position, class, lap_pct) = (self.position, self.class.clone(), self.lap_pct);
        let facts = Facts { position, class, lap_pct, flags: self.flags.names(), ..facts };
        let cars = [self.driver.clone()].into_iter().chain(other).collect();
        Event::new(kind, self.stamp, self.lap, cars, facts)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Incident {
    onset: Onset,
    points_before: u32,
    raised_s: f64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Car {
    pub idx: CarIdx,
    pub entry: Entry,
    pub motion: Motion,
    pub timing: Timing,
    /// On track, in a race of which the whole field is seen.
    pub position: Option<u32>,
    pub class_position: Option<u32>,
    /// As the sim scores it, in its frames and in its session text.
    pub sim_position: Option<u32>,
    pub score: Option<Score>,
    /// From 0.
    pub grid_position: Option<u32>,
    /// Where it took the checkered flag.
    pub finished: Option<Crossing>,
    pub excursion: Option<Box<Excursion>>,
    visit: Option<Box<Visit>>,
    sectors: Sectors,
    flags: Option<Flags>,
    points: Option<u32>,
    final_points: Option<u32>,
    /// Frames show its points, and sooner than the session text does.
    points_in_frames: bool,
    incident: Option<Box<Incident>>,
    /// When it was last seen on the road, and its place in its class then.
    on_road: (Stamp, Option<u32>),
    /// These three are about the frame in hand.
    #[serde(skip)]
    pub just_left_track: bool,
    #[serde(skip)]
    pub speed_before: Option<f64>,
    #[serde(skip)]
    pub split: Split,
}

impl Car {
    pub fn new(idx: CarIdx, entry: Entry) -> Self {
        Self { idx, entry, ..Self::default() }
    }

    /// The lap being driven; 0 before the start.
    pub fn lap(&self) -> Option<u32> {
        self.motion.progress().map(|progress| (progress + 1.0) as u32)
    }

    pub fn incident_points(&self) -> Option<u32> {
        self.final_points.or(self.points)
    }

    pub fn onset(&self, tick: &Tick) -> Onset {
        let class = || self.entry.class.clone().unwrap_or_else(|| "its class".into());
        let position = self.class_position.filter(|_| tick.state.has_started());
        Onset {
            stamp: tick.stamp(),
            position,
            lap: self.lap(),
            driver: (&self.entry).into(),
            class: (tick.multi_class && position.is_some()).then(class),
            lap_pct: self.motion.progress().map(|laps| rounded(laps.rem_euclid(1.0) * 100.0, 1)),
            flags: tick.state.track_flags(),
        }
    }

    /// The time between this car and `other` about two seconds ago.
    pub fn gap_before_s(&self, other: &Self) -> Option<f64> {
        let (own, theirs, now) =
            (self.motion.earlier()?, other.motion.earlier()?, self.motion.last?);
        let speed = (now.progress - own.progress) / (now.session_s - own.session_s);
        let apart = along_track(own.progress, theirs.progress).abs();
        (own.session_s == theirs.session_s && speed > 0.0).then(|| rounded(apart / speed, 2))
    }

    /// Takes the car's line in the session text.
    pub fn score(&mut self, score: Option<Score>, official: bool) {
        self.score = score;
        self.timing.improve(score.and_then(|score| score.fastest_time));
        self.final_points = score.and_then(|score| score.incidents).filter(|_| official);
    }

    /// `finish_unseen`: the race is over for some cars, and it is not known for which.
    pub fn advance(
        &mut self,
        sample: &CarSample,
        tick: &Tick,
        finish_unseen: bool,
        out: &mut Vec<Output>,
    ) {
        (self.just_left_track, self.split) = (false, Split::Within);
        self.sim_position = sample.position();
        let competing = tick.is_under_way() && self.finished.is_none() && !finish_unseen;
        self.note_flags(sample.flags(), tick, out);
        if sample.is_off_track() {
            self.speed_before = self.motion.speed();
        }
        let Some(step) = self.motion.advance(sample, tick) else { return };
        let status = self.motion.status;
        if self.finished.is_none()
            && tick.state.has_started()
            && (competing || !tick.race)
            && self.timing.cross(&step, self.position, tick)
        {
            self.tell_lap(out);
        }
        // One car's file does not show which lap was its last, and the next is no lap of the race.
        let all_count = tick.race && (tick.whole_field || !tick.state.is_checkered());
        if self.timing.confirm(sample, all_count, tick) {
            self.tell_lap(out);
        }
        let clean = competing
            && status == CarStatus::OnTrack
            && self.excursion.is_none()
            && !tick.state.is_neutralised();
        self.split = self.sectors.advance(&step, clean && self.motion.running_since_s.is_some());
        self.just_left_track =
            competing && status == CarStatus::OffTrack && step.was != status && step.smooth;
        self.visit = self.visit.take().and_then(|visit| visit.advance(&step, status, out));
        if competing && step.was.is_on_road() && status.is_in_pits() {
            self.enter_pits(&step, sample, tick, out);
        }
        if status.is_on_road() {
            self.on_road = (tick.stamp(), self.class_position);
        }
    }

    fn enter_pits(&mut self, step: &Step, sample: &CarSample, tick: &Tick, out: &mut Vec<Output>) {
        let onset = self.onset(tick);
        if !step.towed {
            self.visit = Some(Visit::begin(onset, step, sample).into());
        } else if tick.race {
            // Outside a race, a reset is no news.
            let (stamp, position) = self.on_road;
            let onset = Onset { stamp, position, ..onset };
            out.push(onset.event(EventKind::Tow, None, Facts::default()).into());
        }
    }

    fn tell_lap(&self, out: &mut Vec<Output>) {
        out.extend(self.timing.crossing.map(|crossing| {
            Output::Lap(Lap {
                driver: (&self.entry).into(),
                lap: crossing.lap,
                time_s: crossing.time_s,
                ended_at: crossing.at,
                end_seen: crossing.seen,
                position: crossing.position,
            })
        }));
    }

    fn note_flags(&mut self, flags: Option<Flags>, tick: &Tick, out: &mut Vec<Output>) {
        let Some((now, before)) = flags.and_then(|now| Some((now, self.flags.replace(now)?)))
        else {
            return;
        };
        for flag in CAR_FLAGS.into_iter().filter(|&flag| now.has(flag) && !before.has(flag)) {
            let facts = Facts { flag: flag.names().pop(), ..Facts::default() };
            out.push(
                self.onset(tick).event(EventKind::CarFlag, None, facts).numbered(flag.0).into(),
            );
        }
    }

    pub fn count_points_in_frame(&mut self, points: u32, tick: &Tick, out: &mut Vec<Output>) {
        if !std::mem::replace(&mut self.points_in_frames, true) {
            self.points = None;
        }
        self.count_points(points, tick, out);
    }

    pub fn count_points_in_text(&mut self, points: u32, tick: &Tick, out: &mut Vec<Output>) {
        if !self.points_in_frames {
            self.count_points(points, tick, out);
        }
    }

    fn count_points(&mut self, total: u32, tick: &Tick, out: &mut Vec<Output>) {
        let Some(before) = self.points.replace(total).filter(|&before| before < total) else {
            return;
        };
        let same = |incident: &Incident| {
            tick.now_s - incident.raised_s <= SAME_INCIDENT_S && incident.points_before < total
        };
        let (onset, points_before) = match self.incident.take().filter(|incident| same(incident)) {
            Some(incident) => (incident.onset, incident.points_before),
            None => (self.onset(tick), before),
        };
        let facts = Facts {
            points: Some(total - points_before),
            total_points: Some(total),
            ..Facts::default()
        };
        out.push(onset.event(EventKind::Incident, None, facts).into());
        self.incident = Some(Incident { onset, points_before, raised_s: tick.now_s }.into());
    }
}
