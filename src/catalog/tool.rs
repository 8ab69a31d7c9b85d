//! What a tool is.

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::config::Config;
use crate::ingest::Health;
use crate::store::{self, Snapshot};
use crate::time::Time;

/// A question that racelog answers. Its schemas, validation, listings and files in `schemas/`
/// all follow from this declaration.
pub trait Tool {
    const NAME: &'static str;
    /// Tells a model when to use the tool, and what it gets.
    const DESCRIPTION: &'static str;
    /// The answer's `schema_version`. A breaking change raises it.
    const VERSION: u32 = 1;
    /// `race`, `chat`, `rules`, `registry` or `system`.
    const CATEGORY: &'static str;
    const TAGS: &'static [&'static str] = &[];

    /// Doc comments become descriptions; `#[serde(default)]` and `#[schemars(range(..))]` are
    /// published and enforced. Unknown arguments are refused without being asked for.
    type Input: DeserializeOwned + JsonSchema;
    /// Without `schema_version` and `generated_at`, which the catalog adds.
    type Output: Serialize + JsonSchema;

    fn run(context: &Context, input: Self::Input) -> Result<Self::Output, ToolError>;
}

/// What an answer may draw on.
pub struct Context<'a> {
    pub db: &'a Snapshot<'a>,
    pub config: &'a Config,
    pub now: Time,
    /// Present when a running daemon answers.
    pub daemon: Option<&'a Health>,
}

/// The `type` and `message` of the error envelope.
#[derive(Debug, thiserror::Error)]
pub enum ToolError {
    #[error("{0}")]
    Validation(String),
    #[error("{0}")]
    NotFound(String),
    #[error("{0}")]
    Failed(String),
}

impl From<store::Error> for ToolError {
    fn from(error: store::Error) -> Self {
        Self::Failed(error.to_string())
    }
}
