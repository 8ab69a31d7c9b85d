//! A session at one moment, from the best source that covers it.

use rusqlite::params;

use super::columns::Json;
use super::fields::StoredFields;
use super::sessions::CURRENT_FOR_S;
use super::{Session, SessionKey};
use crate::formats::telemetry::publisher::{Published, Subject};
use crate::formats::telemetry::sim::{Conditions, Phase, Roster};
use crate::race::{
    Field, Gaps, SessionState, SimState, Source, Standing, field_standings, published_standings,
};
use crate::store::{Result, Snapshot};
use crate::time::Time;

#[derive(Clone, Debug)]
pub struct Scene {
    /// The time of the newest data in it.
    pub as_of: Time,
    pub source: Source,
    /// The order is the sim's or a publisher's scoring rather than that on track.
    pub official: bool,
    pub roster: Roster,
    pub state: SessionState,
    pub conditions: Conditions,
    /// In order of position. Gaps on track are unknown until [`Snapshot::measure_gaps`].
    pub standings: Vec<Standing>,
    /// Where the cars are, in the same order, if the source says.
    pub field: Option<Field>,
}

impl Scene {
    fn is_final(&self) -> bool {
        self.state.phase == Some(Phase::CoolDown)
    }

    fn is_current_at(&self, time: Time) -> bool {
        time.seconds_since(self.as_of) <= CURRENT_FOR_S
    }
}

impl Snapshot<'_> {
    /// As things stood `at` a time, or at the session's newest data. `None` before its first.
    pub fn scene(&self, session: &Session, at: Option<Time>) -> Result<Option<Scene>> {
        let frames = self.field_scene(session, Source::Frames, at)?;
        let published = self.published_scene(session, at.unwrap_or(Time::MAX))?;
        let published_conditions = published.as_ref().map(|scene| scene.conditions);
        let single_car = self.field_scene(session, Source::SingleCar, at)?;
        let text = self.field_scene(session, Source::SessionText, at)?;
        let mut recorded = best(frames, published, single_car, at);
        if let Some(text) = text
            && recorded
                .as_ref()
                .is_none_or(|scene| text.is_final() && !scene.is_current_at(text.as_of))
        {
            recorded = Some(text);
        }
        if let Some(scene) =
            recorded.as_mut().filter(|scene| scene.conditions == Conditions::default())
        {
            scene.conditions = published_conditions.unwrap_or_default();
        }
        let over = at.is_none_or(|at| {
            at > session.span.end || (at == session.span.end && recorded.is_none())
        });
        let results = if over { self.results_scene(session, recorded.as_ref())? } else { None };
        Ok(results.filter(|scene| at.is_none_or(|at| at >= scene.as_of)).or(recorded))
    }

    /// Fills in the gaps of a race's standings, for each car that `wanted` accepts.
    pub fn measure_gaps(
        &self,
        session: &Session,
        scene: &mut Scene,
        wanted: impl Fn(&Standing) -> bool,
    ) -> Result<()> {
        let on_track = |field: &&Field| {
            session.is_race() && scene.source == Source::Frames && field.state.has_started()
        };
        let Some(field) = scene.field.as_ref().filter(on_track) else { return Ok(()) };
        let Some(leader) = field.cars.first() else { return Ok(()) };
        let mut gaps = self.gaps(session.key, field);
        let aheads = std::iter::once(leader).chain(&field.cars);
        for ((car, ahead), standing) in field.cars.iter().zip(aheads).zip(&mut scene.standings) {
            if car.idx != leader.idx
                && wanted(standing)
                && (!field.official || car.finished_s.is_some())
            {
                standing.gap_leader_s = standing.gap_leader_s.or(gaps.in_race(leader, car)?);
                standing.gap_ahead_s = standing.gap_ahead_s.or(gaps.in_race(ahead, car)?);
            }
        }
        Ok(())
    }

    /// Measures gaps in a field of whole-field frames.
    pub fn gaps(&self, session: SessionKey, field: &Field) -> Gaps<StoredFields<'_>> {
        Gaps::new(StoredFields { db: self, session, source: Source::Frames }, field)
    }

    /// Whether a car with no pit stop on record in `scene` has really made none.
    pub fn saw_every_stop(&self, session: SessionKey, scene: &Scene) -> Result<bool> {
        if scene.source == Source::Publisher {
            let Some(span) = self.published_span(session, scene.as_of)? else { return Ok(false) };
            return Ok(self.newest_record(Subject::Pit, span, None)?.is_some());
        }
        self.value(sql!("race/saw_every_stop"), params![session, Source::Frames, scene.as_of])
    }

    pub fn roster(&self, session: SessionKey, source: Source, at: Time) -> Result<Option<Roster>> {
        let roster: Option<Json<_>> =
            self.value(sql!("race/roster_at"), params![session, source, at])?;
        Ok(roster.map(|Json(roster)| roster))
    }

    fn field_scene(
        &self,
        session: &Session,
        source: Source,
        at: Option<Time>,
    ) -> Result<Option<Scene>> {
        let Some(field) = self.field(session.key, source, at)? else { return Ok(None) };
        let roster = self
            .roster(session.key, source, at.unwrap_or(field.at.plus_seconds(CURRENT_FOR_S)))?
            .unwrap_or_default();
        Ok(Some(Scene {
            as_of: field.at,
            source,
            official: field.official,
            state: field.state.describe(session.session_type.as_deref()),
            conditions: field.conditions,
            standings: field_standings(
                &field,
                &roster,
                session.is_race(),
                source == Source::Frames,
            ),
            roster,
            field: Some(field),
        }))
    }

    fn published_scene(&self, session: &Session, until: Time) -> Result<Option<Scene>> {
        let Some(span) = self.published_span(session.key, until)? else { return Ok(None) };
        let (mut order, mut laps, mut state, mut conditions) = Default::default();
        for subject in [
            Subject::Standings,
            Subject::LapTiming,
            Subject::SessionState,
            Subject::TrackConditions,
        ] {
            match self.newest_record(subject, span, None)?.map(|(_, record)| record) {
                Some(Published::Standings(record)) => order = record.cars,
                Some(Published::LapTiming(record)) => laps = record.cars,
                Some(Published::SessionState(record)) => state = SessionState::from(record),
                Some(Published::TrackConditions(record)) => conditions = record,
                _ => {}
            }
        }
        state.session_type = state.session_type.or_else(|| session.session_type.clone());
        let roster = self.roster(session.key, Source::Publisher, until)?.unwrap_or_default();
        Ok(Some(Scene {
            as_of: span.end,
            source: Source::Publisher,
            official: true,
            standings: published_standings(&order, &laps, &roster),
            roster,
            state,
            conditions,
            field: None,
        }))
    }

    /// Official results, with what only a recording knows taken from `recorded`.
    fn results_scene(&self, session: &Session, recorded: Option<&Scene>) -> Result<Option<Scene>> {
        let Some(take) = self.results_take(session.key)? else { return Ok(None) };
        let mut standings = self.results(session)?;
        let winner_laps =
            standings.first().and_then(|winner| winner.lap).filter(|_| session.is_race());
        for standing in &mut standings {
            standing.laps_down =
                winner_laps.zip(standing.lap).map(|(most, own)| most.saturating_sub(own));
            let mut seen = recorded.iter().flat_map(|scene| &scene.standings);
            if let Some(seen) = seen.find(|seen| seen.entry.car == standing.entry.car) {
                (standing.entry.idx, standing.last_lap_s) = (seen.entry.idx, seen.last_lap_s);
            }
        }
        Standing::difference_gaps(&mut standings);
        let entries = standings.iter().map(|standing| standing.entry.clone()).collect();
        let state = SimState { phase: Some(Phase::CoolDown), ..SimState::default() };
        Ok(Some(Scene {
            as_of: session.span.end.max(take.span.end),
            source: Source::Results,
            official: true,
            roster: Roster { entries, bystanders: Vec::new() },
            state: state.describe(session.session_type.as_deref()),
            conditions: recorded.map(|scene| scene.conditions).unwrap_or_default(),
            standings,
            field: None,
        }))
    }
}

/// The best source that is current, else the newest. One car's file is only a stand-in for the
/// whole field, and so is a publisher that gives no order.
fn best(
    frames: Option<Scene>,
    published: Option<Scene>,
    single_car: Option<Scene>,
    at: Option<Time>,
) -> Option<Scene> {
    let (ordered, unordered): (Vec<_>, _) =
        published.into_iter().partition(|scene| !scene.standings.is_empty());
    let whole_field: Vec<_> = frames.into_iter().chain(ordered).collect();
    let wanted = at.or(whole_field.iter().map(|scene| scene.as_of).max()).unwrap_or(Time::MIN);
    let ranked = whole_field.into_iter().chain(single_car);
    let age =
        |scene: &Scene| (!scene.is_current_at(wanted)).then_some(std::cmp::Reverse(scene.as_of));
    ranked.min_by_key(age).or(unordered.into_iter().next())
}
