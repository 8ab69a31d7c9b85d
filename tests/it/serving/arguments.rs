//! Tool schemas, and arguments as models send them.

use serde_json::{Value, json};

use crate::harness::schemas::conforms;
use crate::harness::{Home, said};

fn assert_plain(schema: &Value, place: &str) {
    assert!(schema["type"].is_string(), "{place} needs one type: {schema}");
    for keyword in ["$ref", "$schema", "anyOf", "oneOf", "allOf", "format"] {
        assert!(schema.get(keyword).is_none(), "{place} has {keyword}");
    }
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        assert!(property["description"].is_string(), "{place}.{name} has no description");
        assert_plain(property, &format!("{place}.{name}"));
    }
    if schema["type"] == "array" {
        assert_plain(&schema["items"], &format!("{place}[]"));
    }
}

#[test]
fn every_tool_has_a_plain_closed_input_schema() {
    let home = Home::new();
    let _daemon = home.serve();
    let listing = home.mcp().result("tools/list", json!({}));
    assert!(listing["tools"].as_array().unwrap().len() >= 17);
    for tool in listing["tools"].as_array().unwrap() {
        assert_plain(&tool["inputSchema"], tool["name"].as_str().unwrap());
        assert_eq!(tool["inputSchema"]["additionalProperties"], false);
        assert_eq!(tool["outputSchema"]["type"], "object");
        assert!(!tool["outputSchema"].to_string().contains("\"$ref\""), "{}", tool["name"]);
    }
}

#[test]
fn plain_meanings_are_understood() {
    let home = Home::new();
    home.put("chat/a.jsonl", said(1, "bea", "car 7 is quick"));
    home.index();
    for limit in [json!("3"), json!(" 3 "), json!(3.0), json!("3.0")] {
        let loose = json!({"query": 7, "limit": limit, "username": null, "day": ""});
        let answer = home.call("search_chat", loose);
        assert_eq!(
            json!([answer["query"], answer["limit"], answer["hit_count"]]),
            json!(["7", 3, 1])
        );
    }
    for scopes in [json!("rules, chat"), json!(r#"["rules", "chat"]"#)] {
        let answer = home.call("search_corpus", json!({"query": "quick", "scopes": scopes}));
        assert_eq!(answer["scopes_resolved"], json!(["rules", "chat"]));
    }
    assert_eq!(home.call("search_chat", json!({"query": ""}))["hit_count"], 0);
    assert_eq!(home.call("get_recent_chat_messages", Value::Null)["count"], 1);
}

#[test]
fn bad_arguments_are_named() {
    let home = Home::new();
    home.index();
    for (arguments, message) in [
        (json!({}), "query: is required"),
        (json!({"query": "x", "limit": 101}), "limit: 101 is greater than the maximum of 100"),
        (json!({"query": "x", "limit": "2.5"}), "limit: 2.5 is not of type \"integer\""),
        (json!({"query": "x", "user": "bea"}), "unknown argument user (known: query, limit,"),
        (json!(["x"]), "the arguments must be a JSON object"),
    ] {
        let error = home.call_error("search_chat", arguments);
        assert_eq!(error["type"], "validation_error");
        assert!(error["message"].as_str().unwrap().starts_with(message), "{error}");
    }
    let long = home.call_error("search_chat", json!({"query": "x".repeat(50_000)}));
    let message = long["message"].as_str().unwrap();
    assert!(message.len() < 400 && message.ends_with("characters"), "{message}");
    assert_eq!(home.call_error("nope", json!({}))["type"], "not_found");
}

#[test]
fn over_mcp_a_failure_is_the_text_of_an_error_result() {
    let home = Home::new();
    let _daemon = home.serve();
    let mut client = home.mcp();
    let result = client.result("tools/call", json!({"name": "search_chat", "arguments": null}));
    assert_eq!((&result["isError"], result.get("structuredContent")), (&json!(true), None));
    let envelope = serde_json::from_str(result["content"][0]["text"].as_str().unwrap()).unwrap();
    conforms(&envelope, "error.schema.json");
    assert_eq!(client.request("tools/call", json!({"name": "nope"}))["error"]["code"], -32602);
}

#[test]
fn call_names_a_missing_database_and_does_not_create_it() {
    let home = Home::new();
    let error = home.call_error("list_schemas", json!({}));
    assert!(error["message"].as_str().unwrap().contains(home.path("racelog.db").to_str().unwrap()));
    assert!(!home.path("racelog.db").exists());
}

#[test]
fn status_comes_from_a_daemon_only_if_it_has_the_same_database() {
    let (home, other) = (Home::new(), Home::new());
    other.index();
    let daemon = home.serve();
    assert_eq!(home.call("get_status", json!({}))["daemon"]["pid"], daemon.pid());
    let db = other.path("racelog.db");
    let status = home.ok(&["call", "get_status", "--db", db.to_str().unwrap()]);
    assert_eq!(serde_json::from_str::<Value>(&status).unwrap()["daemon"], Value::Null);
}
