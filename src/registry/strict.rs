//! A schema in the subset that OpenAI's strict structured outputs take.
//!
//! Every reference moves into the root's `$defs`, every object is closed, and every property is
//! required, with null standing for an absent one.

use serde_json::{Map, Value, json};

use super::references::Node;
use super::{Entry, Finding, Registry};

const COPIED: [&str; 15] = [
    "type",
    "title",
    "description",
    "enum",
    "const",
    "pattern",
    "minLength",
    "maxLength",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minItems",
    "maxItems",
];
const FORMATS: [&str; 9] =
    ["date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"];
/// These decide what shape a value has, and the subset has no spelling for them.
const REFUSED: [&str; 12] = [
    "allOf",
    "not",
    "if",
    "dependencies",
    "dependentRequired",
    "dependentSchemas",
    "patternProperties",
    "propertyNames",
    "prefixItems",
    "contains",
    "$dynamicRef",
    "$recursiveRef",
];
/// These only narrow a shape, so they are left out with a warning.
const DROPPED: [&str; 3] = ["uniqueItems", "minProperties", "maxProperties"];
/// Beside a `$ref` or a union, these would have to be merged with it.
const SHAPING: [&str; 6] = ["properties", "required", "items", "enum", "anyOf", "oneOf"];

pub struct Strict {
    pub schema: Value,
    /// Where it accepts other values than the original does.
    pub warnings: Vec<Finding>,
}

/// Fails with everything that cannot be expressed. Paths point into the strict form.
pub fn strict_form(registry: &Registry, entry: &Entry) -> Result<Strict, Vec<Finding>> {
    let unusable = |fault| vec![Finding::new("", fault)];
    let linked = registry.link(entry).map_err(unusable)?;
    linked.compile().map_err(unusable)?;
    let mut converter = Converter::default();
    let schema = linked.root().and_then(|root| converter.document(root)).map_err(unusable)?;
    let Converter { errors, warnings, .. } = converter;
    if errors.is_empty() { Ok(Strict { schema, warnings }) } else { Err(errors) }
}

#[derive(Default)]
struct Converter<'a> {
    /// What has been referred to, each with its name in `$defs`.
    definitions: Vec<(String, Node<'a>)>,
    errors: Vec<Finding>,
    warnings: Vec<Finding>,
}

impl<'a> Converter<'a> {
    fn document(&mut self, mut root: Node<'a>) -> Result<Value, String> {
        while let Some(target) = root.target()?.filter(|_| is_alias(root.schema)) {
            root = target;
        }
        let mut schema = self.convert(&root, "")?;
        if schema["type"] != "object" && self.errors.is_empty() {
            self.refuse("", "the root must be an object");
        }
        let mut definitions = Map::new();
        while let Some((name, node)) = self.definitions.get(definitions.len()).cloned() {
            let converted = self.convert(&node, &format!("/$defs/{name}"))?;
            definitions.insert(name, converted);
        }
        if !definitions.is_empty() {
            schema["$defs"] = definitions.into();
        }
        Ok(schema)
    }

    /// Always gives an object.
    fn convert(&mut self, node: &Node<'a>, path: &str) -> Result<Value, String> {
        let source = node.schema;
        if let Some(target) = node.target()? {
            if !is_alias(source) {
                self.refuse(path, "a $ref with other constraints beside it");
            }
            return Ok(json!({"$ref": format!("#/$defs/{}", self.define(source, target))}));
        }
        if let Some([only]) = source["allOf"].as_array().map(Vec::as_slice)
            && is_alias(source)
        {
            return self.convert(&node.child(only)?, path);
        }
        let mut schema = self.copy_keywords(source, path);
        let has_type = |name| allows_type(&schema, name);
        if let Some(choices) = source["anyOf"].as_array().or(source["oneOf"].as_array()) {
            schema["anyOf"] = self.union(node, choices, path)?;
        } else if has_type("object") || source["properties"].is_object() {
            self.close_object(node, &mut schema, path)?;
        } else if !["type", "enum", "const", "allOf"].iter().any(|key| source.get(key).is_some()) {
            self.refuse(path, "a value of any type");
        }
        if allows_type(&schema, "array") && schema.get("anyOf").is_none() {
            schema["items"] =
                self.convert(&node.child(&source["items"])?, &format!("{path}/items"))?;
        }
        Ok(schema)
    }

    fn copy_keywords(&mut self, source: &Value, path: &str) -> Value {
        let mut schema = json!({});
        for (keyword, value) in source.as_object().into_iter().flatten() {
            let keyword = keyword.as_str();
            if COPIED.contains(&keyword)
                || keyword == "format" && FORMATS.iter().any(|f| value == f)
            {
                schema[keyword] = value.clone();
            } else if REFUSED.contains(&keyword) {
                self.refuse(path, keyword);
            } else if DROPPED.contains(&keyword) {
                self.warnings.push(Finding::new(path, format!("{keyword} is left out")));
            }
        }
        schema
    }

    fn union(
        &mut self,
        node: &Node<'a>,
        choices: &'a [Value],
        path: &str,
    ) -> Result<Value, String> {
        if SHAPING.iter().filter(|keyword| node.schema.get(keyword).is_some()).count() > 1 {
            self.refuse(path, "a union with other constraints beside it");
        } else if node.schema.get("oneOf").is_some() {
            self.warnings.push(Finding::new(path, "oneOf becomes anyOf"));
        }
        let converted = choices.iter().enumerate();
        converted
            .map(|(n, choice)| self.convert(&node.child(choice)?, &format!("{path}/anyOf/{n}")))
            .collect()
    }

    fn close_object(
        &mut self,
        node: &Node<'a>,
        schema: &mut Value,
        path: &str,
    ) -> Result<(), String> {
        let (source, mut properties) = (node.schema, Map::new());
        let required = source["required"].as_array().map_or(&[][..], Vec::as_slice);
        for (name, property) in source["properties"].as_object().into_iter().flatten() {
            let path = format!("{path}/properties/{}", name.replace('~', "~0").replace('/', "~1"));
            let converted = self.convert(&node.child(property)?, &path)?;
            let is_required = required.iter().any(|required| required == name);
            properties
                .insert(name.clone(), if is_required { converted } else { nullable(converted) });
        }
        if required.iter().filter_map(Value::as_str).any(|name| !properties.contains_key(name)) {
            self.refuse(path, "a required property that has no schema");
        }
        match &source["additionalProperties"] {
            Value::Object(_) => self.refuse(path, "an object whose keys are not known beforehand"),
            others if properties.is_empty() && others != false => {
                self.warnings.push(Finding::new(path, "an object of any shape can only be empty"));
            }
            _ => {}
        }
        if schema.get("type").is_none() {
            schema["type"] = "object".into();
        }
        let names = properties.keys().cloned().collect();
        schema["properties"] = properties.into();
        schema["required"] = names;
        schema["additionalProperties"] = false.into();
        Ok(())
    }

    /// The name in `$defs` of what `referrer` points to.
    fn define(&mut self, referrer: &Value, target: Node<'a>) -> String {
        let mut known = self.definitions.iter();
        if let Some((name, _)) = known.find(|(_, node)| std::ptr::eq(node.schema, target.schema)) {
            return name.clone();
        }
        let last =
            referrer["$ref"].as_str().and_then(|uri| uri.rsplit('/').next()).unwrap_or_default();
        let stem = last.split(['.', '#']).find(|part| !part.is_empty()).unwrap_or("root");
        let mut name = stem.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        while self.definitions.iter().any(|(taken, _)| *taken == name) {
            name = format!("{name}_{}", self.definitions.len());
        }
        self.definitions.push((name.clone(), target));
        name
    }

    fn refuse(&mut self, path: &str, what: &str) {
        self.errors.push(Finding::new(path, format!("not_expressible: {what}")));
    }
}

/// The schema adds nothing to the one that it wraps.
fn is_alias(schema: &Value) -> bool {
    SHAPING.iter().all(|keyword| schema.get(keyword).is_none())
}

fn allows_type(schema: &Value, name: &str) -> bool {
    schema["type"] == name
        || schema["type"].as_array().is_some_and(|all| all.contains(&name.into()))
}

fn nullable(mut schema: Value) -> Value {
    let only_null = json!({"type": "null"});
    let is_typed = schema.get("type").is_some();
    if let Some(choices) =
        schema.get_mut("anyOf").and_then(Value::as_array_mut).filter(|_| !is_typed)
    {
        if !choices.contains(&only_null) {
            choices.push(only_null);
        }
        return schema;
    }
    if !is_typed || ["const", "enum", "anyOf"].iter().any(|key| schema.get(key).is_some()) {
        return json!({"anyOf": [schema, only_null]});
    }
    if !allows_type(&schema, "null") {
        let types =
            schema["type"].as_array().cloned().unwrap_or_else(|| vec![schema["type"].clone()]);
        schema["type"] = types.into_iter().chain(["null".into()]).collect();
    }
    schema
}
