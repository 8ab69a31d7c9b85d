//! What every race tool shares: which session and moment is meant, and how fresh the answer is.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::catalog::{Context, ToolError};
use crate::race::Standing;
use crate::store::race::{CURRENT_FOR_S, Scene, Session};
use crate::time::Time;

#[derive(Default, Deserialize, JsonSchema)]
pub struct When {
    /// A session id from list_sessions. Default: the one running at `at`, else the newest.
    pub session: Option<String>,
    /// Answer as things stood at this time (ISO 8601). Default: the session's newest data.
    pub at: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct About {
    /// Null if there is no session.
    pub session: Option<SessionName>,
    /// The time of the newest data used. Null if there is none.
    pub as_of: Option<Time>,
    /// The data is over 10 s older than `at`, or than now: do not present it as live.
    pub stale: bool,
}

impl Default for About {
    fn default() -> Self {
        Self { session: None, as_of: None, stale: true }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct SessionName {
    pub id: String,
    pub track: Option<String>,
    #[serde(rename = "type")]
    pub session_type: Option<String>,
}

impl From<&Session> for SessionName {
    fn from(session: &Session) -> Self {
        Self {
            id: session.id.clone(),
            track: session.track.clone(),
            session_type: session.session_type.clone(),
        }
    }
}

/// A session at the moment asked for.
pub struct Moment {
    pub session: Session,
    pub scene: Scene,
    at: Option<Time>,
}

impl When {
    /// The header of the answer, and the moment if there is any data for it.
    pub fn resolve(&self, context: &Context) -> Result<(About, Option<Moment>), ToolError> {
        let at = self.at.as_deref().map(|at| Time::parse(at, &context.config.timezone)).transpose();
        let at = at.map_err(|error| ToolError::Validation(format!("at: {error}")))?;
        let unknown = |id| {
            ToolError::NotFound(format!(
                "no session has the id {id:.80}; list_sessions gives the ids"
            ))
        };
        let session = match &self.session {
            Some(id) => Some(context.db.session(id)?.ok_or_else(|| unknown(id))?),
            None => context.db.default_session(at)?,
        };
        let Some(session) = session else { return Ok(Default::default()) };
        let Some(scene) = context.db.scene(&session, at)? else {
            return Ok((About { session: Some((&session).into()), ..About::default() }, None));
        };
        let moment = Moment { session, scene, at };
        Ok((moment.about(context, moment.scene.as_of), Some(moment)))
    }
}

impl Moment {
    /// Nothing later than this may be told.
    pub fn until(&self) -> Time {
        self.at.unwrap_or(Time::MAX)
    }

    /// Where windows end.
    pub fn end(&self) -> Time {
        self.at.unwrap_or(self.session.span.end)
    }

    pub fn standing(&self, car: &str) -> Option<&Standing> {
        self.scene.standings.iter().find(|line| line.entry.car == car)
    }

    /// The header of an answer whose newest data is from `as_of`.
    pub fn about(&self, context: &Context, as_of: Time) -> About {
        let is_current = |data: Time, then: Time| then.seconds_since(data) <= CURRENT_FOR_S;
        // The sim PC's clock may be wrong, but data that has just arrived is live whatever it says.
        let just_arrived =
            self.session.appended_at.is_some_and(|arrived| is_current(arrived, context.now));
        let live = just_arrived && is_current(as_of, self.session.span.end);
        let stale = !live && !is_current(as_of, self.at.unwrap_or(context.now));
        About { session: Some((&self.session).into()), as_of: Some(as_of), stale }
    }
}
