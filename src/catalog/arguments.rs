//! Arguments as models send them, made into what their schema says and then checked against it.

use std::sync::{LazyLock, OnceLock};

use jsonschema::error::ValidationErrorKind;
use jsonschema::{ValidationError, Validator};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::ToolError;
use super::schema::{self, Object};
use crate::registry::Finding;

const MAX_COMPLAINTS: usize = 5;

/// Takes no arguments.
#[derive(Deserialize, JsonSchema)]
pub struct NoArguments {}

/// What a tool, prompt, template or method takes. Nothing is built until it is first used.
pub struct Parameters {
    schema: LazyLock<Object>,
    validator: OnceLock<Result<Validator, Finding>>,
}

/// Arguments that have passed [`Parameters::check`].
#[derive(Clone, Debug)]
pub struct Arguments(Value);

impl Parameters {
    pub fn of<T: JsonSchema>() -> Self {
        Self::new(schema::of_input::<T>)
    }

    pub fn new(schema: fn() -> Object) -> Self {
        Self { schema: LazyLock::new(schema), validator: OnceLock::new() }
    }

    pub fn schema(&self) -> &Object {
        &self.schema
    }

    pub fn has(&self, name: &str) -> bool {
        schema::properties(self.schema()).any(|(known, _)| known == name)
    }

    pub fn check(&self, given: Value) -> Result<Arguments, ToolError> {
        self.examine(given).map_err(|complaints| {
            let complaints: Vec<_> = complaints.iter().map(Finding::to_string).collect();
            ToolError::Validation(complaints.join("; "))
        })
    }

    /// As [`Self::check`], but says where each fault is.
    pub(super) fn examine(&self, given: Value) -> Result<Arguments, Vec<Finding>> {
        let mut given = match given {
            Value::Null => Object::new(),
            Value::Object(given) => given,
            _ => return Err(vec![Finding::new("", "the arguments must be a JSON object")]),
        };
        self.relax(&mut given);
        let given = Value::Object(given);
        let validator = self.validator().map_err(|fault| vec![fault.clone()])?;
        if validator.is_valid(&given) {
            return Ok(Arguments(given));
        }
        Err(validator
            .iter_errors(&given)
            .take(MAX_COMPLAINTS)
            .map(|e| self.complaint(&e))
            .collect())
    }

    fn validator(&self) -> Result<&Validator, &Finding> {
        let compile = || jsonschema::draft202012::new(&self.schema().clone().into());
        self.validator.get_or_init(|| compile().map_err(|error| Finding::new("", error))).as_ref()
    }

    /// Null and `""` mean absent, except that required text may be empty.
    fn relax(&self, given: &mut Object) {
        for (name, property) in schema::properties(self.schema()) {
            let Some(value) = given.get_mut(name) else { continue };
            let is_required = || schema::required(self.schema()).any(|required| required == name);
            if value.is_null() || *value == "" && !is_required() {
                given.shift_remove(name);
            } else {
                coerce(value, property);
            }
        }
    }

    fn complaint(&self, error: &ValidationError) -> Finding {
        let path = error.instance_path();
        match error.kind() {
            ValidationErrorKind::AdditionalProperties { unexpected } => {
                let known: Vec<_> = schema::properties(self.schema()).map(|p| &**p.0).collect();
                let known = if known.is_empty() { "none".into() } else { known.join(", ") };
                Finding::new(
                    path,
                    format!("unknown argument {} (known: {known})", unexpected.join(", ")),
                )
            }
            ValidationErrorKind::Required { property: Value::String(name) } => {
                Finding::new(path.join(name), "is required")
            }
            ValidationErrorKind::Enum { options } => {
                Finding::new(path, format!("{} is not one of {options}", error.instance()))
            }
            _ => Finding::new(path, error),
        }
    }
}

impl Arguments {
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.get(name)
    }

    pub fn parse<T: DeserializeOwned>(self) -> Result<T, ToolError> {
        serde_json::from_value(self.0).map_err(|error| ToolError::Validation(error.to_string()))
    }
}

/// Converts a value of the wrong type where its meaning is plain. The validator refuses the rest.
fn coerce(value: &mut Value, schema: &Value) {
    let wanted = schema["type"].as_str().unwrap_or_default();
    match &*value {
        Value::Number(number) if wanted == "string" => *value = number.to_string().into(),
        Value::String(text) if wanted == "array" && !text.trim_start().starts_with('[') => {
            *value = text.split(',').map(str::trim).collect();
        }
        Value::String(text) if wanted != "string" => {
            if let Ok(parsed) = serde_json::from_str(text) {
                *value = parsed;
            }
        }
        _ => {}
    }
    match value {
        Value::Array(items) if wanted == "array" => {
            items.iter_mut().for_each(|item| coerce(item, &schema["items"]));
        }
        // JSON Schema counts 5.0 as an integer, and serde does not.
        Value::Number(number) if wanted == "integer" && number.is_f64() => {
            if let Some(whole) = number.as_f64().filter(|float| float.fract() == 0.0) {
                *value = (whole as i64).into();
            }
        }
        _ => {}
    }
}
