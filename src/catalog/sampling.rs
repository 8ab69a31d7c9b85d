//! Requests that racelog makes of the client's own model. Nothing essential rests on them.

use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use super::schema::{self, Object};
use super::{Arguments, Declared, Messages, Tool};

pub static ALL: LazyLock<Vec<SamplingEntry>> =
    LazyLock::new(|| vec![SamplingEntry::of::<Narrate>()]);

/// What a call to `tool` with these arguments wants of the model, if anything.
pub fn wanted_by(tool: &str, arguments: &Arguments) -> Option<&'static SamplingEntry> {
    let is_set = |name| arguments.get(name) == Some(&Value::Bool(true));
    ALL.iter().find(|sampling| sampling.tool == tool && is_set(sampling.name))
}

/// The tool's own input, and an argument for each sampling request that can add to its answer.
pub(super) fn input_of<T: Tool>() -> Object {
    let mut input = schema::of_input::<T::Input>();
    for sampling in ALL.iter().filter(|sampling| sampling.tool == T::NAME) {
        input["properties"][sampling.name] =
            json!({"type": "boolean", "description": sampling.description, "default": false});
    }
    input
}

/// Text that the client's model adds to a tool's answer.
trait Sampling {
    /// Also the boolean argument that asks for it, which the tool gains.
    const NAME: &'static str;
    /// Of that argument.
    const DESCRIPTION: &'static str;
    const TOOL: &'static str;
    /// The optional field of the answer that takes the text.
    const FIELD: &'static str;
    const SYSTEM_PROMPT: &'static str;
    const MAX_TOKENS: u32;
    type Metadata: Serialize + JsonSchema;

    /// `None` if the answer gives the model nothing to work with.
    fn request(answer: &Value) -> Option<(Messages, Self::Metadata)>;
}

/// A sampling request with its types erased.
pub struct SamplingEntry {
    pub name: &'static str,
    description: &'static str,
    tool: &'static str,
    pub field: &'static str,
    pub system_prompt: &'static str,
    pub max_tokens: u32,
    pub request: fn(&Value) -> Option<(Messages, Value)>,
    metadata: fn() -> Object,
}

impl SamplingEntry {
    fn of<S: Sampling>() -> Self {
        Self {
            name: S::NAME,
            description: S::DESCRIPTION,
            tool: S::TOOL,
            field: S::FIELD,
            system_prompt: S::SYSTEM_PROMPT,
            max_tokens: S::MAX_TOKENS,
            request: |answer| S::request(answer).map(|(messages, about)| (messages, json!(about))),
            metadata: schema::of_output::<S::Metadata>,
        }
    }

    pub(super) fn schema(&self) -> Declared {
        Declared::new(format!("sampling.{}.metadata", self.name), &(self.metadata)())
    }
}

struct Narrate;

/// Says what the model is being asked to tell.
#[derive(Serialize, JsonSchema)]
struct Narration {
    /// The session's id.
    session: String,
    /// The ids of the events, in time order.
    event_ids: Vec<String>,
}

impl Sampling for Narrate {
    const NAME: &str = "narrate";
    const DESCRIPTION: &str =
        "Also ask the client's model to tell the events, if the client can sample.";
    const TOOL: &str = "summarize_recent_events";
    const FIELD: &str = "narrative";
    const SYSTEM_PROMPT: &str = "You are a race commentator. Tell the events that you are given \
        in a few lively sentences. Add no fact of your own. Contact is inferred, so do not state \
        it as fact or blame a driver.";
    const MAX_TOKENS: u32 = 400;
    type Metadata = Narration;

    fn request(answer: &Value) -> Option<(Messages, Narration)> {
        let events = answer["events"].as_array().filter(|events| !events.is_empty())?;
        let id = |object: &Value| object["id"].as_str().map(String::from);
        let about = Narration {
            session: id(&answer["session"])?,
            event_ids: events.iter().filter_map(id).collect(),
        };
        let told = json!({"summary": answer["summary"], "events": events});
        Some((Messages::default().data("The events to tell", &told), about))
    }
}
