//! One tick of the sim's variables: those that racelog uses, by the sim's own names.

use super::loose::finite;
use super::sim::{self, CarIdx, Conditions, Flags, Phase};

/// The sim has 64 or 72. Slots past the range of a [`CarIdx`] are ignored.
pub(super) const MAX_SLOTS: usize = CarIdx::MAX as usize + 1;
/// No session runs this long, and stored times must fit 32 bits of milliseconds.
const LONGEST_SESSION_S: f64 = 4_000_000.0;
const PASCALS_PER_INCH_HG: f64 = 3386.389;
/// Older sims give pressure in inches of mercury, which is never this much.
const LOWEST_PASCALS: f64 = 1000.0;

#[derive(Clone, Copy, Debug)]
pub(super) enum Scalar {
    Time,
    Num,
    State,
    Flags,
    TimeRemain,
    LapsRemain,
    PitsOpen,
    PaceMode,
    AirTemp,
    TrackTemp,
    TrackTempCrew,
    AirPressure,
    AirDensity,
    Fog,
    Precipitation,
    PlayerIdx,
    TeamIncidents,
    MyIncidents,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Channel {
    Lap,
    LapCompleted,
    LapDistPct,
    Surface,
    OnPitRoad,
    Position,
    LastLapTime,
    BestLapTime,
    Flags,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Variable {
    Session(Scalar),
    /// An array with a slot for each car.
    Cars(Channel),
    /// Of the car on the recording PC.
    Player(Channel),
}

impl Variable {
    pub fn named(name: &str) -> Option<Self> {
        use Variable::{Cars, Player, Session};
        Some(match name {
            "SessionTime" => Session(Scalar::Time),
            "SessionNum" => Session(Scalar::Num),
            "SessionState" => Session(Scalar::State),
            "SessionFlags" => Session(Scalar::Flags),
            "SessionTimeRemain" => Session(Scalar::TimeRemain),
            "SessionLapsRemainEx" => Session(Scalar::LapsRemain),
            "PitsOpen" => Session(Scalar::PitsOpen),
            "PaceMode" => Session(Scalar::PaceMode),
            "AirTemp" => Session(Scalar::AirTemp),
            "TrackTemp" => Session(Scalar::TrackTemp),
            "TrackTempCrew" => Session(Scalar::TrackTempCrew),
            "AirPressure" => Session(Scalar::AirPressure),
            "AirDensity" => Session(Scalar::AirDensity),
            "FogLevel" => Session(Scalar::Fog),
            "Precipitation" => Session(Scalar::Precipitation),
            "PlayerCarIdx" => Session(Scalar::PlayerIdx),
            "PlayerCarTeamIncidentCount" => Session(Scalar::TeamIncidents),
            "PlayerCarMyIncidentCount" => Session(Scalar::MyIncidents),
            "CarIdxLap" => Cars(Channel::Lap),
            "CarIdxLapCompleted" => Cars(Channel::LapCompleted),
            "CarIdxLapDistPct" => Cars(Channel::LapDistPct),
            "CarIdxTrackSurface" => Cars(Channel::Surface),
            "CarIdxOnPitRoad" => Cars(Channel::OnPitRoad),
            "CarIdxPosition" => Cars(Channel::Position),
            "CarIdxLastLapTime" => Cars(Channel::LastLapTime),
            "CarIdxBestLapTime" => Cars(Channel::BestLapTime),
            "CarIdxSessionFlags" => Cars(Channel::Flags),
            "Lap" => Player(Channel::Lap),
            "LapCompleted" => Player(Channel::LapCompleted),
            "LapDistPct" => Player(Channel::LapDistPct),
            "PlayerTrackSurface" => Player(Channel::Surface),
            "OnPitRoad" => Player(Channel::OnPitRoad),
            "PlayerCarPosition" => Player(Channel::Position),
            "LapLastLapTime" => Player(Channel::LastLapTime),
            "LapBestLapTime" => Player(Channel::BestLapTime),
            _ => return None,
        })
    }
}

/// One car in one frame. Any variable may be missing, and is then NaN.
#[derive(Clone, Copy, Debug)]
pub struct CarSample([f64; Channel::Flags as usize + 1]);

impl CarSample {
    const MISSING: Self = Self([f64::NAN; _]);
    const NOT_IN_WORLD: f64 = -1.0;
    const OFF_TRACK: f64 = 0.0;
    const IN_STALL: f64 = 1.0;
    const PIT_APPROACH: f64 = 2.0;

    fn get(&self, channel: Channel) -> f64 {
        self.0[channel as usize]
    }

    /// How far round the lap it is, about 0 to 1. `None` if it is not in the world.
    pub fn lap_fraction(&self) -> Option<f64> {
        let fraction = self.get(Channel::LapDistPct);
        let in_world = self.get(Channel::Surface) != Self::NOT_IN_WORLD;
        (in_world && (-0.1..1.1).contains(&fraction)).then_some(fraction)
    }

    /// -1 before the start.
    pub fn laps_complete(&self) -> Option<f64> {
        let valid = |laps: f64| sim::count(laps + 1.0).map(|count| f64::from(count) - 1.0);
        valid(self.get(Channel::LapCompleted)).or_else(|| valid(self.get(Channel::Lap) - 1.0))
    }

    pub fn is_off_track(&self) -> bool {
        self.get(Channel::Surface) == Self::OFF_TRACK
    }

    /// `None` if the surface was not recorded.
    pub fn is_in_stall(&self) -> Option<bool> {
        finite(self.get(Channel::Surface)).map(|surface| surface == Self::IN_STALL)
    }

    pub fn is_on_pit_road(&self) -> bool {
        finite(self.get(Channel::OnPitRoad)).map_or_else(|| self.is_near_pits(), |flag| flag > 0.0)
    }

    /// On pit road, or on the road that leads into or out of it.
    pub fn is_near_pits(&self) -> bool {
        self.get(Channel::Surface) == Self::PIT_APPROACH
    }

    pub fn position(&self) -> Option<u32> {
        sim::place(self.get(Channel::Position))
    }

    /// As the sim shows it, so -1 or 0 for a lap with no time.
    pub fn shown_lap_s(&self) -> Option<f64> {
        finite(self.get(Channel::LastLapTime))
    }

    pub fn best_lap_s(&self) -> Option<f64> {
        sim::lap_time(self.get(Channel::BestLapTime))
    }

    pub fn flags(&self) -> Option<Flags> {
        Flags::from_number(self.get(Channel::Flags))
    }
}

#[derive(Clone, Debug)]
pub struct Frame {
    scalars: [f64; Scalar::MyIncidents as usize + 1],
    player: CarSample,
    cars: Vec<CarSample>,
}

impl Default for Frame {
    fn default() -> Self {
        Self { scalars: [f64::NAN; _], player: CarSample::MISSING, cars: Vec::new() }
    }
}

impl Frame {
    #[inline]
    pub(super) fn set(&mut self, variable: Variable, slot: usize, value: f64) {
        /// Room for the sim's usual array, so that it grows once.
        const USUAL_SLOTS: usize = 64;
        match variable {
            Variable::Session(scalar) => self.scalars[scalar as usize] = value,
            Variable::Player(channel) => self.player.0[channel as usize] = value,
            Variable::Cars(channel) => {
                if (self.cars.len()..MAX_SLOTS).contains(&slot) {
                    self.cars.resize((slot + 1).max(USUAL_SLOTS), CarSample::MISSING);
                }
                if let Some(car) = self.cars.get_mut(slot) {
                    car.0[channel as usize] = value;
                }
            }
        }
    }

    fn get(&self, scalar: Scalar) -> f64 {
        self.scalars[scalar as usize]
    }

    /// The readers hand over only frames that have a usable time.
    pub(super) fn has_time(&self) -> bool {
        (0.0..LONGEST_SESSION_S).contains(&self.session_s())
    }

    pub fn session_s(&self) -> f64 {
        self.get(Scalar::Time)
    }

    pub fn session_num(&self) -> Option<u32> {
        sim::count(self.get(Scalar::Num))
    }

    /// It holds only the car on the recording PC, as an `.ibt` file does.
    pub fn is_single_car(&self) -> bool {
        let placed = |car: &CarSample| car.get(Channel::LapDistPct).is_finite();
        placed(&self.player) && !self.cars.iter().any(placed)
    }

    pub fn car(&self, idx: CarIdx) -> CarSample {
        self.cars.get(usize::from(idx)).copied().unwrap_or(CarSample::MISSING)
    }

    pub fn player(&self) -> CarSample {
        let mut car = self.player;
        // The sim writes a row of zeros when a file opens and before a reset.
        if [Channel::Lap, Channel::LapDistPct, Channel::OnPitRoad].map(|channel| car.get(channel))
            == [0.0; 3]
        {
            car.0[Channel::Surface as usize] = CarSample::NOT_IN_WORLD;
        }
        // A driver's own black flags come with the session's.
        car.0[Channel::Flags as usize] = self.get(Scalar::Flags);
        car
    }

    pub fn player_idx(&self) -> Option<CarIdx> {
        sim::car_idx(self.get(Scalar::PlayerIdx))
    }

    pub fn player_incident_points(&self) -> Option<u32> {
        sim::count(self.get(Scalar::TeamIncidents)).max(sim::count(self.get(Scalar::MyIncidents)))
    }

    pub fn phase(&self) -> Option<Phase> {
        sim::count(self.get(Scalar::State)).and_then(Phase::from_code)
    }

    pub fn flags(&self) -> Option<Flags> {
        Flags::from_number(self.get(Scalar::Flags))
    }

    pub fn time_remaining_s(&self) -> Option<f64> {
        sim::time_limit(self.get(Scalar::TimeRemain))
    }

    pub fn laps_remaining(&self) -> Option<u32> {
        sim::count(self.get(Scalar::LapsRemain))
    }

    pub fn pits_open(&self) -> Option<bool> {
        finite(self.get(Scalar::PitsOpen)).map(|open| open != 0.0)
    }

    pub fn pace_mode(&self) -> Option<u32> {
        sim::count(self.get(Scalar::PaceMode))
    }

    pub fn conditions(&self) -> Conditions {
        let get = |scalar| finite(self.get(scalar));
        let percent = |scalar| get(scalar).map(|share| share * 100.0);
        let pascals = |pressure| {
            if pressure < LOWEST_PASCALS { pressure * PASCALS_PER_INCH_HG } else { pressure }
        };
        Conditions {
            air_temp_c: get(Scalar::AirTemp),
            track_temp_c: get(Scalar::TrackTempCrew).or(get(Scalar::TrackTemp)),
            air_pressure_pa: get(Scalar::AirPressure).map(pascals),
            air_density: get(Scalar::AirDensity),
            fog_pct: percent(Scalar::Fog),
            precip_pct: percent(Scalar::Precipitation),
        }
    }
}
