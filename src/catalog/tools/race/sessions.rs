//! `list_sessions`

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::moment::SessionName;
use super::names::plain;
use super::number;
use crate::catalog::{Context, Tool, ToolError};
use crate::store::race::Session;
use crate::time::Time;

pub struct ListSessions;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// How many sessions to return.
    #[serde(default = "number::<20>")]
    #[schemars(range(min = 1, max = 1000))]
    pub limit: usize,
    /// Part of a track's name.
    pub track: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    /// Newest first.
    pub sessions: Vec<Listed>,
}

#[derive(Serialize, JsonSchema)]
pub struct Listed {
    #[serde(flatten)]
    pub name: SessionName,
    pub layout: Option<String>,
    /// The time of its first data.
    pub started_at: Time,
    /// The time of its newest data.
    pub ended_at: Time,
    pub cars: u32,
}

impl Tool for ListSessions {
    const NAME: &str = "list_sessions";
    const DESCRIPTION: &str = "Lists recorded practices, qualifying sessions and races, newest first. \
        Use it to find the `session` id for a question about an earlier session; the other race tools default to the newest.";
    const CATEGORY: &str = super::CATEGORY;
    const TAGS: &[&str] = &["sessions", "history"];
    type Input = Input;
    type Output = Output;

    fn run(context: &Context, input: Input) -> Result<Output, ToolError> {
        let part = input.track.as_deref().map(plain);
        let at_track = |session: &Session| {
            let name = session.track.iter().chain(&session.layout).map(|name| plain(name));
            part.as_ref().is_none_or(|part| name.collect::<Vec<_>>().join(" ").contains(part))
        };
        let sessions = context.db.sessions()?.into_iter().filter(at_track).take(input.limit);
        let listed = sessions.map(|session| Listed {
            name: (&session).into(),
            started_at: session.span.start,
            ended_at: session.span.end,
            cars: session.cars,
            layout: session.layout,
        });
        Ok(Output { sessions: listed.collect() })
    }
}
