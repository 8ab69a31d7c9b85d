//! Typed frames. Every frame that racelog sends here is held to its schema.

use std::os::fd::OwnedFd;

use serde_json::{Value, json};

use super::{column, hold, make_pipe, occupy_reader};
use crate::harness::schemas::conforms;
use crate::harness::{Client, Daemon, Home, said};

struct Router(Client);

impl Router {
    fn receive(&mut self) -> Option<Value> {
        let frame = self.0.receive()?;
        conforms(&frame, "mcp/v1.0/base.json");
        conforms(&frame, &format!("mcp/v1.0/{}.json", frame["type"].as_str().unwrap()));
        Some(frame)
    }

    /// The frames up to one that ends an exchange.
    fn replies(&mut self) -> Vec<Value> {
        let mut frames = Vec::new();
        while frames
            .last()
            .is_none_or(|f: &Value| ["plan", "event", "toolOutput"].iter().any(|t| f["type"] == *t))
        {
            frames.push(self.receive().unwrap());
        }
        frames
    }

    fn exchange(&mut self, frame: impl std::fmt::Display) -> Value {
        self.0.send(frame);
        self.replies().pop().unwrap()
    }

    fn search(&mut self, query: &str, stream: bool) -> Vec<Value> {
        self.0.send(call(
            "c",
            "search_chat",
            json!({"parameters": {"query": query}, "stream": stream}),
        ));
        self.replies()
    }

    /// Takes both readers that this connection may use, until the pipes are dropped.
    fn occupy_readers(&mut self, home: &Home) -> [OwnedFd; 2] {
        ["error", "iracing.pit"].map(|name| {
            let slow = call("slow", "get_schema", json!({"parameters": {"name": name}}));
            occupy_reader(home, name, || self.0.send(slow))
        })
    }
}

fn call(id: &str, tool: &str, mut frame: Value) -> Value {
    (frame["type"], frame["toolCallId"], frame["tool"]) =
        ("callTool".into(), id.into(), tool.into());
    frame
}

fn start(flags: &[&str]) -> (Home, Daemon, Router) {
    let home = Home::new();
    home.put("chat/a.jsonl", said(1, "bea", "late braking") + &said(2, "cy", "braking zone"));
    home.index();
    let daemon = home.serve_with(flags);
    let router = Router(home.connect());
    (home, daemon, router)
}

#[test]
fn tools_are_listed_and_filtered() {
    let (_home, _daemon, mut router) = start(&[]);
    for (filter, names) in [
        (json!({"category": "chat", "tags": ["search"]}), json!(["search_chat"])),
        (json!({"capability": "roles"}), json!(["search_chat"])),
        (json!({"category": "system"}), json!(["get_status"])),
        (json!({"capability": "telepathy"}), json!([])),
    ] {
        let reply =
            router.exchange(json!({"type": "listTools", "request_id": "r", "filter": filter}));
        assert_eq!((&reply["request_id"], column(&reply["tools"], "name")), (&json!("r"), names));
    }
}

#[test]
fn the_champion_wins_when_a_message_has_every_word() {
    let (_home, _daemon, mut router) = start(&[]);
    let [output, last] = router.search("late braking", false).try_into().unwrap();
    let answer = serde_json::from_str(output["content"][0]["data"].as_str().unwrap()).unwrap();
    conforms(&answer, "search_chat.output.schema.json");
    assert_eq!(
        json!([output["final"], output["sequence"], output["dp_metrics_emitted"]]),
        json!([true, 1, false])
    );
    assert_eq!(last["metadata"], json!({"winner_model": "all_words", "quality_score": 1.0}));
    assert_eq!(router.search("zebra", false).pop().unwrap().get("metadata"), None);
}

#[test]
fn a_stream_has_a_plan_and_partials_and_says_when_the_challenger_took_over() {
    let (_home, _daemon, mut router) = start(&[]);
    let frames = router.search("braking zebra", true);
    let steps =
        frames.iter().map(|f| f.get("event").or(f.get("sequence")).unwrap_or(&f["type"]).clone());
    let order = json!([
        "plan",
        "tool_execution_start",
        "challenger_selected",
        1,
        2,
        "tool_execution_end",
        3,
        "final"
    ]);
    assert_eq!(steps.collect::<Value>(), order);
    assert_eq!(column(&frames[0]["roles"], "model"), json!(["all_words", "any_word"]));
    assert_eq!(frames[7]["metadata"], json!({"winner_model": "any_word", "quality_score": 0.5}));
}

#[test]
fn bad_frames_get_their_codes_and_the_connection_lives() {
    let (_home, _daemon, mut router) = start(&[]);
    let big = json!({"parameters": {"query": "x".repeat(1 << 20)}});
    for (line, code, id, word) in [
        (call("a", "search_chat", big), "INVALID_REQUEST", json!("a"), "payload_too_large"),
        (call("b", "nope", json!({})), "TOOL_NOT_FOUND", json!("b"), "nope"),
        (call("c", "search_chat", json!({})), "INVALID_REQUEST", json!("c"), "validation_error"),
        (
            call("d", "get_status", json!({"timeout_seconds": 301})),
            "INVALID_REQUEST",
            json!("d"),
            "300",
        ),
        (json!({"type": "callTool"}), "INVALID_REQUEST", Value::Null, "required"),
        (json!({"type": "teleport"}), "INVALID_REQUEST", Value::Null, "unknown frame"),
        (json!([1]), "INVALID_REQUEST", Value::Null, "unknown frame"),
    ] {
        let error = router.exchange(line);
        assert_eq!((&error["error"]["code"], &error["toolCallId"]), (&json!(code), &id));
        assert!(error.to_string().contains(word), "{error}");
    }
    assert_eq!(router.exchange("{oops")["error"]["code"], "INVALID_REQUEST");
    assert_eq!(router.exchange(json!({"type": "heartbeat"}))["type"], "heartbeat");
}

#[test]
fn waiting_calls_start_by_priority_and_time_out() {
    let (home, _daemon, mut router) = start(&[]);
    let [first, _second] = router.occupy_readers(&home);
    let [low, normal, urgent, high] =
        [("low", "session"), ("normal", "stint"), ("urgent", "incident"), ("high", "standings")]
            .map(|(priority, subject)| {
                let name = format!("iracing.{subject}");
                let pipe = make_pipe(&home, &name);
                router.0.send(call(
                    priority,
                    "get_schema",
                    json!({"priority": priority, "parameters": {"name": name}}),
                ));
                pipe
            });
    let late = router.exchange(call("late", "get_status", json!({"timeout_seconds": 1})));
    assert_eq!(
        json!([late["toolCallId"], late["error"]["code"], late["aborted"]]),
        json!(["late", "CANCELLED", true])
    );
    // With one reader free, a call that started out of turn would keep the next from starting.
    drop(first);
    for pipe in [urgent, high, normal, low] {
        hold(&pipe);
    }
}

#[test]
fn an_overfull_queue_is_rate_limited() {
    let (home, _daemon, mut router) = start(&[]);
    let _pipes = router.occupy_readers(&home);
    for n in 3..=65 {
        router.0.send(call(&n.to_string(), "get_status", json!({})));
    }
    let refused = router.receive().unwrap();
    assert_eq!(
        json!([refused["toolCallId"], refused["error"]["code"]]),
        json!(["65", "RATE_LIMITED"])
    );
}

#[test]
fn an_idle_peer_gets_heartbeats_and_a_dead_one_is_dropped() {
    let (_home, _daemon, mut router) = start(&["--frame-heartbeat-s", "0.1"]);
    assert!(
        router.exchange(json!({"type": "heartbeat"}))["active_connections"].as_u64() >= Some(1)
    );
    let frames: Vec<_> = std::iter::from_fn(|| router.receive()).collect();
    assert_eq!(frames[0]["type"], "heartbeat");
    assert_eq!(frames.last().unwrap()["error"]["code"], "IDLE_TIMEOUT");
}
