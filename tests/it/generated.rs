//! `schemas/` and `docs/tools.md` say what the catalog says. `UPDATE_GENERATED=1` rewrites them.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::harness::Home;
use crate::harness::schemas::{REGENERATE, checked_in};

const INTRODUCTION: &str = "# Tools

Generated from the catalog by `UPDATE_GENERATED=1 cargo test --test it generated`. Try a tool with
`racelog call NAME JSON`. Every answer also has `schema_version` and `generated_at`;
[protocol.md](protocol.md) covers arguments, failures, resources and prompts. A `?` marks a field
that may be absent or null, and each tool links to the schema that describes every field.
";

fn is_updating() -> bool {
    std::env::var_os("UPDATE_GENERATED").is_some()
}

fn matches_checked_in(path: &Path, content: &str) {
    if fs::read_to_string(path).ok().as_deref() != Some(content) {
        assert!(is_updating(), "{} is out of date: {REGENERATE}", path.display());
        fs::write(path, content).unwrap();
    }
}

#[test]
fn schema_files_match_the_catalog() {
    let home = Home::new();
    home.index();
    let listing: Value = serde_json::from_str(&home.ok(&["call", "list_schemas"])).unwrap();
    let mut served = BTreeSet::new();
    for schema in listing["schemas"].as_array().unwrap() {
        let path = Path::new(schema["path"].as_str().unwrap());
        let ours =
            checked_in("schemas").join(path.strip_prefix(home.path("racelog-schemas")).unwrap());
        matches_checked_in(&ours, &fs::read_to_string(path).unwrap());
        served.insert(ours);
    }
    for entry in walkdir::WalkDir::new(checked_in("schemas")) {
        let path = entry.unwrap().into_path();
        if path.is_file() && !served.contains(&path) {
            assert!(is_updating(), "{} is not in the registry: {REGENERATE}", path.display());
            fs::remove_file(path).unwrap();
        }
    }
}

#[test]
fn tool_reference_matches_the_catalog() {
    let home = Home::new();
    let _daemon = home.serve();
    let listing = home.mcp().result("tools/list", json!({}));
    let tools = listing["tools"].as_array().unwrap();
    let links: Vec<_> = tools.iter().map(|t| format!("[{0}](#{0})", text(&t["name"]))).collect();
    let sections: String = tools.iter().map(section).collect();
    let page = format!("{INTRODUCTION}\n{}\n{sections}", links.join(" ·\n"));
    matches_checked_in(&checked_in("docs/tools.md"), &page);
}

fn section(tool: &Value) -> String {
    let (name, input, output) = (text(&tool["name"]), &tool["inputSchema"], &tool["outputSchema"]);
    let arguments = properties(input).map(|(name, property)| {
        let default = match &property["default"] {
            _ if is_required(input, name) => "required".into(),
            Value::Null => String::new(),
            value => format!("`{value}`"),
        };
        format!("| `{name}` | {} | {default} | {} |\n", kind(property), meaning(property))
    });
    let fields =
        properties(output).filter(|(name, _)| !["schema_version", "generated_at"].contains(name));
    let fields = fields.map(|(name, property)| {
        format!("| {} | {} | {} |\n", field(output, name), kind(property), meaning(property))
    });
    let version = &output["properties"]["schema_version"]["const"];
    let answer = format!("[Answer, version {version}](../schemas/{name}.output.schema.json)");
    format!(
        "\n## {name}\n\n{}\n{}{}",
        text(&tool["description"]),
        table(&["Argument", "Type", "Default", "Meaning"], arguments.collect()),
        table(&[&answer, "Type", "Meaning"], fields.collect()),
    )
}

fn table(headings: &[&str], rows: String) -> String {
    let rule = "---|".repeat(headings.len());
    if rows.is_empty() { rows } else { format!("\n| {} |\n|{rule}\n{rows}", headings.join(" | ")) }
}

fn kind(schema: &Value) -> String {
    let list = |items: Vec<String>| items.join(", ");
    if let Some(choices) = schema["enum"].as_array() {
        return list(choices.iter().filter_map(Value::as_str).map(|c| format!("`{c}`")).collect());
    }
    let first_type = schema["type"].as_str().or(schema["type"][0].as_str());
    match (first_type, schema["minimum"].as_f64(), schema["maximum"].as_f64()) {
        (Some("array"), ..) => format!("list of {}", kind(&schema["items"])),
        (Some("object"), ..) if properties(schema).next().is_some() => {
            format!(
                "{{{}}}",
                list(properties(schema).map(|(name, _)| field(schema, name)).collect())
            )
        }
        (Some(name), Some(low), Some(high)) => format!("{name}, {low} to {high}"),
        (Some(name), ..) => name.into(),
        (None, ..) => schema["anyOf"].get(0).map_or("any".into(), kind),
    }
}

fn field(parent: &Value, name: &str) -> String {
    let schema = &parent["properties"][name];
    let is_nullable = schema["type"][1] == "null" || schema["anyOf"][1]["type"] == "null";
    format!("`{name}`{}", if is_nullable || !is_required(parent, name) { "?" } else { "" })
}

fn meaning(schema: &Value) -> String {
    text(&schema["description"]).replace('|', "\\|")
}

fn properties(schema: &Value) -> impl Iterator<Item = (&str, &Value)> {
    schema["properties"].as_object().into_iter().flatten().map(|(name, schema)| (&**name, schema))
}

fn is_required(schema: &Value, name: &str) -> bool {
    schema["required"].as_array().is_some_and(|names| names.contains(&name.into()))
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
