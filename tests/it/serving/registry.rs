//! The schema registry.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use super::column;
use crate::harness::schemas::schema;
use crate::harness::{Home, eventually, lines};

const HOST: &str = "https://league.test";

/// Puts `schema` at `schemas/PLACE.schema.json`, with an `$id` to match unless it has one.
pub fn put(home: &Home, place: &str, mut schema: Value) {
    let id = format!("{HOST}/{place}.schema.json");
    schema.as_object_mut().unwrap().entry("$id").or_insert(id.into());
    home.put(&format!("schemas/{place}.schema.json"), schema.to_string());
}

fn validate(home: &Home, asset: Value) -> Value {
    home.call("validate_asset", json!({"asset": asset}))
}

#[test]
fn versions_are_picked_and_listed_by_number() {
    let home = Home::new();
    put(&home, "0.9.0/lap", json!({}));
    put(&home, "0.10.0/lap", json!({}));
    put(&home, "old/lap", json!({"version": "0.2"}));
    put(&home, "9.0.0/error", json!({}));
    home.put("schemas/README.md", "Not a schema, and no problem.");
    home.index();
    let served = |name, version| home.call("get_schema", json!({"name": name, "version": version}));
    for (asked, version) in [("", "0.10.0"), ("0.9.0", "0.9.0"), ("v0.9", "0.9.0"), ("7", "0.10.0")]
    {
        assert_eq!(served("lap", asked)["version"], version);
    }
    assert_eq!(served("error", "")["version"], "1", "a built-in schema is never shadowed");
    for found in [served("lap", ""), served("mcp/v1.0/final", ""), served("search_chat.input", "")]
    {
        let file = fs::read(found["path"].as_str().unwrap()).unwrap();
        assert_eq!(serde_json::from_slice::<Value>(&file).unwrap(), found["schema"]);
    }
    let mut all = home.call("list_schemas", json!({}))["schemas"].take();
    all.as_array_mut().unwrap().retain(|listed| listed["name"] == "lap");
    assert_eq!(column(&all, "version"), json!(["0.2", "0.9.0", "0.10.0"]));
}

#[test]
fn plain_methods_need_no_handshake_and_fail_with_results() {
    let home = Home::new();
    let _daemon = home.serve();
    let mut client = home.connect();
    for name in ["", "../x", "a/../b", "/etc/x", "C:\\x"] {
        let result = client.result("get_schema", json!({"name": name}));
        assert_eq!(result["errors"], json!([{"path": "/name", "msg": "invalid_path"}]));
    }
    let result = client.result("validate_asset", json!({}));
    assert_eq!(json!([result["ok"], result["errors"][0]["path"]]), json!([false, "/asset"]));

    let mut reason = || client.result("get_schema", json!({"name": "lap"}))["reason"].take();
    assert_eq!(reason(), "not_found");
    put(&home, "lap", json!({}));
    eventually(&mut reason, Value::Null);
    fs::remove_file(home.path("schemas/lap.schema.json")).unwrap();
    eventually(&mut reason, "not_found");
}

#[test]
fn assets_are_validated_across_files_and_drafts() {
    let home = Home::new();
    let draft_7 = "http://json-schema.org/draft-07/schema#";
    let pair = json!({"type": "array", "items": [{"type": "string"}, {"type": "number"}]});
    put(&home, "1.0.0/parts", json!({"$schema": draft_7, "definitions": {"pair": pair}}));
    let properties = json!({
        "best": {"$ref": "parts.schema.json#/definitions/pair"},
        "a/b": {"type": "integer"},
        "next": {"$ref": "#"},
    });
    put(&home, "1.0.0/lap", json!({"properties": properties, "additionalProperties": false}));
    home.put("schemas/loose/a.schema.json", r#"{"$ref": "b.schema.json"}"#);
    home.put("schemas/loose/b.schema.json", r#"{"required": ["car"]}"#);
    home.index();
    for reference in [&format!("{HOST}/1.0.0/lap.schema.json#"), "../any/lap.schema.json", "lap"] {
        let good = validate(&home, json!({"$schema": reference, "best": ["Ana", 88.5]}));
        assert_eq!(
            json!([good["ok"], good["errors"], good["version"]]),
            json!([true, [], "1.0.0"])
        );
    }
    let bad = validate(&home, json!({"$schema": "lap", "next": {"best": [1, 2]}, "a/b": "x"}));
    assert_eq!(bad["reason"], "validation_failed");
    assert_eq!(column(&bad["errors"], "path"), json!(["/a~1b", "/next/best/0"]));
    assert_eq!(column(&validate(&home, json!({"$schema": "a"}))["errors"], "path"), json!([""]));
    for unresolved in [json!({}), json!({"$schema": 1}), json!({"$schema": "nope.schema.json"})] {
        assert_eq!(column(&validate(&home, unresolved)["errors"], "path"), json!(["/$schema"]));
    }
}

#[test]
fn the_audit_names_each_fault_and_validation_refuses_unusable_schemas() {
    let home = Home::new();
    home.index();
    assert_eq!(home.call("governance_audit", json!({}))["findings"], json!([]));

    let secret = home.put("secret.schema.json", r#"{"const": "secret"}"#);
    symlink(&secret, home.path("schemas/link.schema.json")).unwrap();
    home.put("schemas/broken.schema.json", "{\n\"type\": ");
    home.put("schemas/anonymous.schema.json", "{}");
    put(&home, "file", json!({"$ref": format!("file://{}", secret.display())}));
    put(&home, "remote", json!({"$ref": "https://elsewhere.test/x.json"}));
    put(&home, "pointer", json!({"$defs": {"unused": {"$ref": "#/$defs/gone"}}}));
    put(&home, "ping", json!({"allOf": [{"$ref": "pong.schema.json"}]}));
    put(&home, "pong", json!({"$ref": "ping.schema.json"}));
    put(&home, "typo", json!({"type": "text"}));
    put(&home, "twin", json!({"$id": format!("{HOST}/1.0.0/liar.schema.json")}));
    put(&home, "1.0.0/liar", json!({"version": "2.0.0"}));
    let chain = |length, link: fn(Value) -> Value| {
        let links = (0..length)
            .map(|n| (n.to_string(), link(json!({"$ref": format!("#/$defs/{}", n + 1)}))));
        let all: Value = links.chain([(length.to_string(), json!({}))]).collect();
        json!({"$defs": all, "$ref": "#/$defs/0"})
    };
    put(&home, "bomb", chain(40, |next| json!({"allOf": [next, next]})));
    put(&home, "deep", chain(3000, |next| json!({"properties": {"next": next}})));
    home.fails(&["index"]);

    let audit = home.call("governance_audit", json!({}));
    let findings = audit["findings"].as_array().unwrap().iter().map(|finding| {
        let file = finding["path"].as_str().unwrap().rsplit('/').next().unwrap();
        let fault = finding["msg"].as_str().unwrap().split(':').next().unwrap();
        (file.trim_end_matches(".schema.json"), fault)
    });
    let unusable = [
        ("bomb", "too_complex"),
        ("deep", "too_complex"),
        ("file", "unresolved_ref"),
        ("ping", "circular_ref"),
        ("pointer", "unresolved_ref"),
        ("pong", "circular_ref"),
        ("remote", "unresolved_ref"),
        ("typo", "invalid_schema"),
    ];
    let others = [
        ("liar", "duplicate_id"),
        ("liar", "version_mismatch"),
        ("anonymous", "missing_id"),
        ("broken", "invalid_json"),
        ("link", "invalid_path"),
        ("twin", "duplicate_id"),
    ];
    let expected: std::collections::BTreeSet<_> = unusable.into_iter().chain(others).collect();
    assert_eq!((findings.collect(), &audit["ok"]), (expected, &json!(false)));
    for (name, fault) in unusable {
        let errors = validate(&home, json!({"$schema": name}))["errors"].take();
        assert!(errors[0]["msg"].as_str().unwrap().starts_with(fault), "{name}: {errors}");
    }
    assert_eq!(home.call("get_schema", json!({"name": "link"}))["reason"], "not_found");
}

#[test]
fn an_asset_whose_errors_double_with_each_level_is_judged_without_listing_them() {
    let home = Home::new();
    let branch = |op| json!({"properties": {"op": {"const": op}, "of": {"$ref": "#"}}});
    put(&home, "sum", json!({"required": ["op"], "oneOf": [branch("add"), branch("negate")]}));
    home.index();
    let errors = |depth, innermost| {
        let mut asset =
            (0..depth).fold(json!({"op": innermost}), |of, _| json!({"op": "add", "of": of}));
        asset["$schema"] = "sum".into();
        column(&validate(&home, asset)["errors"], "msg")
    };
    assert_eq!(errors(40, "add"), json!([]));
    assert!(errors(3, "divide")[0].as_str().unwrap().contains("oneOf"));
    assert!(errors(40, "divide")[0].as_str().unwrap().starts_with("too_complex"));
}

#[test]
fn each_record_schemas_example_is_valid_and_is_read_without_a_problem() {
    let home = Home::new();
    home.index();
    let names = column(&home.call("list_schemas", json!({}))["schemas"], "name");
    let names = names.as_array().unwrap().iter().filter_map(Value::as_str);
    let mut records = Vec::new();
    for subject in names.rev().filter(|name| name.starts_with("ir")) {
        let mut data = schema(&format!("{subject}.schema.json"))["examples"][0].take();
        records.push(json!({"subject": subject, "timestamp": super::START, "data": data}));
        data["$schema"] = subject.into();
        assert_eq!(validate(&home, data)["errors"], json!([]), "{subject}");
    }
    assert_eq!(records.len(), 11);
    home.put("telemetry/a.jsonl", lines(records));
    home.put(
        "chat/a.jsonl",
        lines([schema("youtube_chat_message.schema.json")["examples"][0].take()]),
    );
    home.index();
    assert_eq!(home.count("chat_messages"), 1);
}
