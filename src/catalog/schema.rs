//! JSON Schemas of Rust types, in the plain form that every client accepts.
//!
//! Clients variously fail on `$ref`, boolean schemas, numeric formats and unions, so none is
//! published where a simpler spelling says the same.

use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, Transform};
use schemars::{JsonSchema, Schema};
use serde_json::{Map, Value, json};

pub type Object = Map<String, Value>;

/// What racelog accepts as a `T`. Unknown properties are refused.
pub fn of_input<T: JsonSchema>() -> Object {
    let mut schema = generate::<T>(SchemaSettings::draft2020_12().for_deserialize());
    schema.entry("properties").or_insert_with(|| json!({}));
    schema.insert("additionalProperties".into(), false.into());
    each_subschema(&mut schema, drop_null_from_optionals)
}

/// What racelog writes for a `T`. Objects stay open, since a release may add fields.
pub fn of_output<T: JsonSchema>() -> Object {
    let mut schema = generate::<T>(SchemaSettings::draft2020_12().for_serialize());
    each_subschema(&mut schema, drop_null_from_optionals)
}

fn generate<T: JsonSchema>(mut settings: SchemaSettings) -> Object {
    settings.inline_subschemas = true;
    settings.meta_schema = None;
    let mut root = settings.into_generator().into_root_schema_for::<T>();
    root.remove("title");
    each_subschema(root.ensure_object(), simplify)
}

fn each_subschema(root: &mut Object, mut change: impl FnMut(&mut Object)) -> Object {
    let mut root = Schema::from(std::mem::take(root));
    RecursiveTransform(|schema: &mut Schema| {
        if schema.as_bool() != Some(false) {
            change(schema.ensure_object());
        }
    })
    .transform(&mut root);
    std::mem::take(root.ensure_object())
}

fn simplify(schema: &mut Object) {
    schema.retain(|keyword, value| match keyword.as_str() {
        "format" => false,
        "default" => !value.is_null(),
        "additionalProperties" => *value != true,
        _ => true,
    });
    if let Some(Value::String(text)) = schema.get_mut("description") {
        *text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    }
    if let Some(names) = schema.get("oneOf").and_then(variant_names) {
        schema.shift_remove("oneOf");
        schema.insert("type".into(), "string".into());
        schema.insert("enum".into(), names.into());
    }
}

/// The values of an enum that schemars wrote as a union because its variants have doc comments.
fn variant_names(union: &Value) -> Option<Vec<Value>> {
    let mut names = Vec::new();
    for variant in union.as_array()? {
        match variant.get("const") {
            Some(name) => names.push(name.clone()),
            None => names.extend_from_slice(variant.get("enum")?.as_array()?),
        }
    }
    names.iter().all(Value::is_string).then_some(names)
}

/// An optional property is left out rather than null.
fn drop_null_from_optionals(schema: &mut Object) {
    let required = required(schema).map(String::from).collect::<Vec<_>>();
    let Some(Value::Object(properties)) = schema.get_mut("properties") else { return };
    for (name, property) in properties {
        if let Value::Object(property) = property
            && !required.contains(name)
        {
            drop_null(property);
        }
    }
}

fn drop_null(schema: &mut Object) {
    for keyword in ["type", "enum", "anyOf"] {
        if let Some(Value::Array(choices)) = schema.get_mut(keyword) {
            choices.retain(|c| {
                !(c.is_null() || c["type"] == "null" || keyword == "type" && c == "null")
            });
        }
    }
    if let Some(kind) = only_choice(schema, "type") {
        schema.insert("type".into(), kind);
    }
    if let Some(Value::Object(inner)) = only_choice(schema, "anyOf") {
        schema.shift_remove("anyOf");
        for (keyword, value) in inner {
            schema.entry(keyword).or_insert(value);
        }
    }
}

fn only_choice(schema: &Object, keyword: &str) -> Option<Value> {
    match schema.get(keyword)?.as_array()?.as_slice() {
        [only] => Some(only.clone()),
        _ => None,
    }
}

/// The names in an object schema's `required`.
pub fn required(schema: &Object) -> impl Iterator<Item = &str> {
    let names = schema.get("required").and_then(Value::as_array);
    names.into_iter().flatten().filter_map(Value::as_str)
}

/// An object schema's `properties`.
pub fn properties(schema: &Object) -> impl Iterator<Item = (&String, &Value)> {
    schema.get("properties").and_then(Value::as_object).into_iter().flatten()
}
