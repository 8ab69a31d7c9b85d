//! What surrounds every answer and every failure.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use super::ToolError;
use super::schema::{self, Object};
use crate::time::Time;

const ERROR_VERSION: u32 = 1;

#[derive(Serialize, JsonSchema)]
pub struct Answer<T> {
    /// Raised by a change that could break a reader of this answer.
    schema_version: u32,
    /// When the answer was made, in UTC.
    generated_at: Time,
    #[serde(flatten)]
    body: T,
}

impl<T> Answer<T> {
    pub fn new(schema_version: u32, generated_at: Time, body: T) -> Self {
        Self { schema_version, generated_at, body }
    }
}

/// What a tool gives instead of an answer when it fails.
#[derive(Serialize, JsonSchema)]
struct Failure<'a> {
    schema_version: u32,
    error: &'a ToolError,
}

pub fn answer(version: u32, now: Time, body: impl Serialize) -> Result<Value, ToolError> {
    Ok(serde_json::to_value(Answer::new(version, now, body))?)
}

pub fn answer_schema<T: JsonSchema>(version: u32) -> Object {
    pin_version(schema::of_output::<Answer<T>>(), version)
}

pub fn failure_schema() -> Object {
    pin_version(schema::of_output::<Failure>(), ERROR_VERSION)
}

fn pin_version(mut schema: Object, version: u32) -> Object {
    let field = schema.get_mut("properties").and_then(|all| all.get_mut("schema_version"));
    if let Some(Value::Object(field)) = field {
        field.shift_remove("minimum");
        field.insert("const".into(), version.into());
    }
    schema
}

impl ToolError {
    pub fn envelope(&self) -> Value {
        json!(Failure { schema_version: ERROR_VERSION, error: self })
    }
}
