//! A commentator's recap of a stretch of a session, made only of what its events say.

use super::wording::counted;
use super::{Event, EventKind, Participant};

/// Events that get a sentence of their own. The rest are counted.
const HEADLINES: usize = 4;

/// A few sentences, most important first. `events` are in time order; `leader` leads at their end.
pub fn recap(events: &[&Event], leader: Option<&Participant>) -> String {
    let mut ranked: Vec<_> =
        events.iter().enumerate().filter(|&(index, _)| !is_superseded(events, index)).collect();
    ranked.sort_by_key(|&(index, event)| std::cmp::Reverse((weight(event), index)));
    let mut headlines: Vec<&Event> = Vec::new();
    for (_, &event) in ranked {
        // A pass for the lead is also a lead change. And no kind is to crowd out the others.
        let same_move = |told: &&Event| {
            told.kind != event.kind && (told.stamp, &told.cars) == (event.stamp, &event.cars)
        };
        let alike = headlines.iter().filter(|told| told.kind == event.kind).count();
        if headlines.len() < HEADLINES && alike < HEADLINES / 2 && !headlines.iter().any(same_move)
        {
            headlines.push(event);
        }
    }
    let mut sentences: Vec<_> = headlines.iter().map(|event| event.text.clone()).collect();
    if events.is_empty() {
        sentences.push("No events were recorded in this window.".into());
    } else if events.len() > headlines.len() {
        sentences.push(format!("In all: {}.", tally(events)));
    }
    let has_won =
        headlines.iter().any(|event| is_flag(event, "checkered") && !event.cars.is_empty());
    sentences
        .extend(leader.filter(|_| !has_won).map(|leader| format!("{leader} is in first place.")));
    sentences.join(" ")
}

fn is_flag(event: &Event, name: &str) -> bool {
    event.kind == EventKind::Flag && event.facts.flag.as_deref() == Some(name)
}

/// Of some kinds only the latest still holds, and telling of an earlier one would mislead.
fn is_superseded(events: &[&Event], index: usize) -> bool {
    let event = events[index];
    let mut later = events[index + 1..].iter().filter(|later| later.kind == event.kind);
    match event.kind {
        EventKind::LeadChange | EventKind::FastestLap | EventKind::Flag => later.next().is_some(),
        EventKind::Overtake => later.any(|later| {
            let same_place = (later.facts.position, &later.facts.class)
                == (event.facts.position, &event.facts.class);
            same_place || later.cars.iter().eq(event.cars.iter().rev())
        }),
        _ => false,
    }
}

/// Its rank among kinds, then how near the front or how costly it was.
fn weight(event: &Event) -> (u8, i64) {
    let facts = &event.facts;
    let front = -facts.position.map_or(i64::MAX, i64::from);
    match event.kind {
        EventKind::Flag if !is_flag(event, "green") => (12, 0),
        EventKind::LeadChange => (11, 0),
        EventKind::Contact => (10, front),
        EventKind::Tow => (9, front),
        EventKind::Flag => (8, 0),
        EventKind::CarFlag => (7, front),
        EventKind::OffTrack if facts.places_lost > Some(0) => (6, front),
        EventKind::Overtake => (6, front),
        EventKind::Incident => (5, facts.points.map_or(0, i64::from)),
        EventKind::DriverChange => (4, 0),
        EventKind::FastestLap => (3, 0),
        EventKind::PitStop => (2, front),
        EventKind::OffTrack => (1, facts.time_lost_s.unwrap_or(0.0) as i64),
        EventKind::ChatBurst => (0, 0),
    }
}

fn tally(events: &[&Event]) -> String {
    let phrase = |kind| {
        let (one, many) = match kind {
            EventKind::Overtake => ("overtake", "overtakes"),
            EventKind::LeadChange => ("lead change", "lead changes"),
            EventKind::PitStop => ("pit stop", "pit stops"),
            EventKind::OffTrack => ("trip off track", "trips off track"),
            EventKind::Contact => ("possible contact", "possible contacts"),
            EventKind::Incident => ("incident", "incidents"),
            EventKind::Tow => ("tow", "tows"),
            EventKind::Flag => ("flag", "flags"),
            EventKind::CarFlag => ("flag for a car", "flags for cars"),
            EventKind::FastestLap => ("new fastest lap", "new fastest laps"),
            EventKind::DriverChange => ("driver change", "driver changes"),
            EventKind::ChatBurst => ("burst of chat", "bursts of chat"),
        };
        let count = events.iter().filter(|event| event.kind == kind).count();
        (count > 0).then(|| counted(count as u64, one, many))
    };
    EventKind::ALL.into_iter().filter_map(phrase).collect::<Vec<_>>().join(", ")
}
