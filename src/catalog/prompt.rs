//! What a prompt is.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::arguments::Parameters;
use super::{Arguments, Context, Declared, Messages, ToolError};

/// Messages that a user can hand to a model, filled with real data.
pub trait Prompt {
    const NAME: &'static str;
    const DESCRIPTION: &'static str;
    /// Clients send each as text; it is converted and validated as a tool's input is.
    type Arguments: DeserializeOwned + JsonSchema;

    fn build(context: &Context, arguments: Self::Arguments) -> Result<Messages, ToolError>;

    /// The values that an argument could have.
    fn complete(_context: &Context, _argument: &str) -> Result<Vec<String>, ToolError> {
        Ok(Vec::new())
    }
}

/// A [`Prompt`] with its types erased.
pub struct PromptEntry {
    pub name: &'static str,
    pub description: &'static str,
    pub arguments: Parameters,
    pub complete: fn(&Context, &str) -> Result<Vec<String>, ToolError>,
    build: fn(&Context, Arguments) -> Result<Messages, ToolError>,
}

impl PromptEntry {
    pub(super) fn of<P: Prompt>() -> Self {
        Self {
            name: P::NAME,
            description: P::DESCRIPTION,
            arguments: Parameters::of::<P::Arguments>(),
            complete: P::complete,
            build: |context, arguments| P::build(context, arguments.parse()?),
        }
    }

    pub fn build(&self, context: &Context, arguments: Value) -> Result<Messages, ToolError> {
        (self.build)(context, self.arguments.check(arguments)?)
    }

    pub(super) fn schema(&self) -> Declared {
        Declared::new(format!("prompt.{}.arguments", self.name), self.arguments.schema())
    }
}
