//! Resources, templates and completion.

use serde_json::{Value, json};

use super::{column, incident};
use crate::harness::schemas::conforms;
use crate::harness::{Client, Home};

/// The content, once it and its metadata have been held to their schemas.
pub fn read(client: &mut Client, resource: &str, uri: &str) -> Value {
    let contents = client.result("resources/read", json!({"uri": uri}))["contents"][0].take();
    let content = serde_json::from_str(contents["text"].as_str().unwrap()).unwrap();
    conforms(&contents["_meta"], &format!("resource.{resource}.metadata.schema.json"));
    if let Some(schema) = contents["_meta"]["schema"].as_str() {
        conforms(&content, &format!("{schema}.schema.json"));
    }
    content
}

fn stocked() -> Home {
    let home = Home::new();
    home.put("telemetry/a.jsonl", incident(0));
    home.put(
        "rules/GT league/code.md",
        "## 1.1 Pit lane\nNo speeding.\n\n## 2.1 Contact\nAvoid it.\n",
    );
    home.index();
    home
}

#[test]
fn every_listed_resource_can_be_read_from_an_empty_database() {
    let home = Home::new();
    let _daemon = home.serve();
    let mut client = home.mcp();
    let listed = client.result("resources/list", json!({}))["resources"].take();
    assert_eq!(
        column(&listed, "name"),
        json!(["live", "recent_chat", "status", "supported_versions"])
    );
    for resource in listed.as_array().unwrap() {
        read(&mut client, resource["name"].as_str().unwrap(), resource["uri"].as_str().unwrap());
    }
    let versions = read(&mut client, "supported_versions", "racelog://supported_versions");
    assert_eq!(versions["tools"]["get_live_snapshot"], json!([2]));
}

#[test]
fn templates_take_percent_encoded_values_and_mean_one_thing() {
    let home = stocked();
    let _daemon = home.serve();
    let mut client = home.mcp();
    let session = format!("racelog://sessions/{}", home.sql("SELECT id FROM sessions")[0]);
    assert_eq!(read(&mut client, "session", &session)["roster_size"], 1);
    assert_eq!(read(&mut client, "car", &format!("{session}/cars/07"))["name"], "Ana Elm");
    assert_eq!(
        read(&mut client, "clause", "racelog://rules/GT%20league%2Fcode/1.1")["text"],
        "No speeding."
    );
    assert_eq!(read(&mut client, "schema", "racelog://schemas/mcp%2Fv1.0%2Fplan")["title"], "plan");
    for (uri, code) in [
        (format!("{session}/cars/7"), -32002),
        (format!("{session}/cars/Ana"), -32002),
        (format!("{session}/cars/"), -32002),
        ("racelog://sessions/nope".into(), -32002),
        ("racelog://rules/GT%20league%2Fcode/9".into(), -32002),
        ("racelog://schemas/%FF".into(), -32002),
        ("racelog://schemas/..%2Fsecret".into(), -32602),
        ("racelog://usage".into(), -32002),
    ] {
        assert_eq!(
            client.request("resources/read", json!({"uri": uri}))["error"]["code"],
            code,
            "{uri}"
        );
    }
}

#[test]
fn arguments_complete_from_the_data_and_from_each_other() {
    let home = stocked();
    let _daemon = home.serve();
    let mut client = home.mcp();
    let template = |uri| json!({"type": "ref/resource", "uri": format!("racelog://{uri}")});
    let (rules, cars) =
        (template("rules/{rulebook}/{clause}"), template("sessions/{session}/cars/{car}"));
    let review = json!({"type": "ref/prompt", "name": "steward_review"});
    let (sessions, events) =
        (home.sql("SELECT id FROM sessions"), home.sql("SELECT id FROM events"));
    for (wanted, name, value, chosen, values) in [
        (&rules, "rulebook", "gt", json!({}), json!(["GT league/code"])),
        (&rules, "clause", "2", json!({"rulebook": "GT league/code"}), json!(["2.1"])),
        (&rules, "colour", "", json!({"rulebook": "GT league/code"}), json!([])),
        (&cars, "session", "", json!({}), json!(sessions)),
        (&cars, "car", "", json!({"session": sessions[0]}), json!(["07"])),
        (&cars, "car", "", json!({"session": "nope"}), json!([])),
        (&review, "event_id", "", json!({}), json!(events)),
    ] {
        let argument = json!({"name": name, "value": value});
        let params = json!({"ref": wanted, "argument": argument, "context": {"arguments": chosen}});
        assert_eq!(
            client.result("completion/complete", params)["completion"]["values"],
            values,
            "{name}"
        );
    }
}
