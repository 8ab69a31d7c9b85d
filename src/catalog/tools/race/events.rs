//! `summarize_recent_events`

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::moment::{About, Moment, When};
use super::number;
use crate::catalog::{Context, Tool, ToolError};
use crate::formats::telemetry::sim::Phase;
use crate::race::{EventKind, Facts, Participant, REACTION_S, Source, recap};
use crate::store::race::{EventFilter, StoredEvent};
use crate::time::{Span, Time};

pub struct SummarizeRecentEvents;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    #[serde(flatten)]
    pub when: When,
    /// How far to look back, in seconds.
    #[serde(default = "default_window_s")]
    #[schemars(range(min = 1))]
    pub window_s: f64,
    /// Only events of this car: its number, or part of a name.
    pub car: Option<String>,
    /// Only these kinds. Default: all.
    #[serde(default)]
    pub kinds: Vec<EventKind>,
    /// List at most this many of the newest. `summary` and `counts` cover the whole window.
    #[serde(default = "number::<50>")]
    #[schemars(range(min = 1, max = 500))]
    pub limit: usize,
}

fn default_window_s() -> f64 {
    300.0
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Output {
    #[serde(flatten)]
    pub about: About,
    /// A few sentences, most important first.
    pub summary: String,
    /// By kind.
    pub counts: BTreeMap<String, usize>,
    /// In time order.
    pub events: Vec<EventItem>,
    /// The client's model's telling, if `narrate` was set and it gave one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub narrative: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct EventItem {
    /// For propose_penalty.
    pub id: String,
    pub at: Time,
    pub lap: Option<u32>,
    pub kind: EventKind,
    /// The car that it is about, then the one passed or close by.
    pub cars: Vec<String>,
    pub text: String,
    pub facts: Facts,
    /// The messages in the 30 s after viewers saw it.
    pub chat_messages: u64,
}

impl EventItem {
    pub fn new(context: &Context, stored: StoredEvent, until: Time) -> Result<Self, ToolError> {
        let event = stored.event.seen_at(until);
        // A chat burst is on the viewers' clock already.
        let delay_s =
            if event.kind == EventKind::ChatBurst { 0.0 } else { context.config.broadcast_delay_s };
        let seen = event.stamp.at.plus_seconds(delay_s);
        let reaction = Span::new(seen, seen.plus_seconds(REACTION_S));
        Ok(Self {
            id: stored.id,
            at: event.stamp.at,
            lap: event.lap,
            kind: event.kind,
            cars: event.cars.into_iter().map(|car| car.car).collect(),
            text: event.text,
            facts: event.facts,
            chat_messages: context.db.count_chat(reaction, &context.config.race_channels)?,
        })
    }
}

impl Tool for SummarizeRecentEvents {
    const NAME: &str = "summarize_recent_events";
    const DESCRIPTION: &str = "Recaps the last few minutes: overtakes, lead changes, pit stops, offs, tows, flags, fastest laps and \
        chat bursts, each with a sentence and an id. Use it for \"what did I miss?\" or \"what happened to car 7?\". \
        A `contact` is inferred from positions and speeds, so do not state it as fact or assign blame.";
    const CATEGORY: &str = super::CATEGORY;
    const TAGS: &[&str] = &["live", "events", "history"];
    type Input = Input;
    type Output = Output;

    fn run(context: &Context, input: Input) -> Result<Output, ToolError> {
        let (about, moment) = input.when.resolve(context)?;
        let Some(moment) = moment else {
            return Ok(Output {
                about,
                summary: "No race data was recorded by then.".into(),
                ..Output::default()
            });
        };
        let car = input.car.map(|car| moment.find_car(context, &car)).transpose()?;
        let filter = EventFilter {
            span: Span::new(moment.end().plus_seconds(-input.window_s), moment.until()),
            car: car.as_ref().map(|entry| entry.car.as_str()),
            kinds: &input.kinds,
            ..EventFilter::default()
        };
        let as_then = |stored: StoredEvent| StoredEvent {
            event: stored.event.seen_at(moment.until()),
            ..stored
        };
        let stored: Vec<_> =
            context.db.events(moment.session.key, filter)?.into_iter().map(as_then).collect();
        let mut counts = BTreeMap::new();
        for stored in &stored {
            *counts.entry(stored.event.kind.name().into()).or_default() += 1;
        }
        let leader = leader(&moment).filter(|_| car.is_none() && input.kinds.is_empty());
        let summary =
            recap(&stored.iter().map(|stored| &stored.event).collect::<Vec<_>>(), leader.as_ref());
        let unlisted = stored.len().saturating_sub(input.limit);
        let events = stored
            .into_iter()
            .skip(unlisted)
            .map(|stored| EventItem::new(context, stored, moment.until()));
        Ok(Output {
            about,
            summary,
            counts,
            events: events.collect::<Result<_, _>>()?,
            narrative: None,
        })
    }
}

/// Nobody leads on the grid, and a single car's file knows the order only as it was when the file opened.
fn leader(moment: &Moment) -> Option<Participant> {
    let first = moment.scene.standings.first().filter(|line| line.pos == Some(1))?;
    let started = moment.scene.state.phase.is_none_or(|phase| phase >= Phase::Running);
    (started && moment.scene.source != Source::SingleCar).then(|| (&first.entry).into())
}
