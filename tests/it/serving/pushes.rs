//! Resource updates, event notifications and log messages.

use serde_json::{Value, json};

use super::{START, incident, stateless};
use crate::harness::schemas::conforms;
use crate::harness::{Client, Home, eventually, lines, said};

const CHAT: &str = "racelog://chat/recent";

fn next(client: &mut Client, method: &str) -> Value {
    let mut message = client.receive().unwrap();
    assert_eq!(message["method"], format!("notifications/{method}"));
    message["params"].take()
}

#[test]
fn a_resource_is_announced_only_when_its_content_changes() {
    let home = Home::new();
    let _daemon = home.serve();
    let mut client = home.mcp();
    let clause = "racelog://rules/code/1.1";
    for uri in [CHAT, clause, "racelog://rules/code/9.9", "racelog://live"] {
        client.result("resources/subscribe", json!({"uri": uri}));
    }
    assert_eq!(
        client.request("resources/subscribe", json!({"uri": "racelog://x"}))["error"]["code"],
        -32002
    );
    home.append("chat/a.jsonl", said(1, "bea", "hello"));
    assert_eq!(next(&mut client, "resources/updated")["uri"], CHAT);

    client.result("resources/unsubscribe", json!({"uri": CHAT}));
    home.append("chat/a.jsonl", said(2, "bea", "unheard"));
    eventually(|| home.count("chat_messages"), 2);
    home.put("rules/code.md", "## 1.1 Pit lane\nNo speeding.\n\n## 1.2 Contact\nAvoid it.\n");
    assert_eq!(next(&mut client, "resources/updated")["uri"], clause);
}

#[test]
fn an_unsubscribe_sent_right_behind_its_subscribe_ends_it() {
    let home = Home::new();
    let _daemon = home.serve();
    let mut client = home.mcp();
    let request =
        |id, method| json!({"jsonrpc": "2.0", "id": id, "method": method, "params": {"uri": CHAT}});
    client.send(lines([
        request("on", "resources/subscribe"),
        request("off", "resources/unsubscribe"),
    ]));
    assert_eq!([(); 2].map(|()| client.receive().unwrap()["id"].take()), ["on", "off"]);
    client.result("racelog/subscribe", json!({}));
    home.append("chat/a.jsonl", said(1, "bea", "unheard"));
    eventually(|| home.count("chat_messages"), 1);
    home.append("telemetry/a.jsonl", incident(0));
    assert_eq!(next(&mut client, "racelog/event")["kind"], "incident");
}

#[test]
fn updates_coalesce() {
    let home = Home::new();
    let _daemon = home.serve();
    let mut client = home.mcp();
    client.result("resources/subscribe", json!({"uri": CHAT}));
    let started = std::time::Instant::now();
    for n in 1..=20 {
        home.append("chat/a.jsonl", said(n, "bea", "hello"));
        eventually(|| home.count("chat_messages"), n);
    }
    client.result("ping", json!({}));
    let most = 1 + started.elapsed().as_millis() as usize / 200;
    assert!(client.passed.len() <= most, "{} updates, and {most} allowed", client.passed.len());
}

#[test]
fn a_listen_stream_carries_updates_and_ends_with_the_daemon() {
    let home = Home::new();
    let daemon = home.serve();
    let mut client = home.connect();
    let filter = json!({"notifications": {"resourceSubscriptions": [CHAT, "racelog://x"]}});
    let id = client.ask("subscriptions/listen", stateless(filter, json!({})));
    let accepted = next(&mut client, "subscriptions/acknowledged");
    assert_eq!(accepted["notifications"]["resourceSubscriptions"], json!([CHAT]));
    home.append("chat/a.jsonl", said(1, "bea", "hello"));
    assert_eq!(
        next(&mut client, "resources/updated")["_meta"]["io.modelcontextprotocol/subscriptionId"],
        id
    );
    daemon.stop();
    assert_eq!(client.reply_to(id)["result"]["resultType"], "complete");
}

#[test]
fn new_events_arrive_once_each_and_a_deaf_subscriber_delays_nobody() {
    /// Enough to fill a socket's buffer.
    const EVENTS: u64 = 1000;
    let home = Home::new();
    home.put("telemetry/a.jsonl", incident(0));
    home.index();
    let _daemon = home.serve();
    let [mut deaf, mut keen, mut choosy] = [json!({}), json!({}), json!({"kinds": ["pit_stop"]})]
        .map(|kinds| {
            let mut client = home.mcp();
            client.result("racelog/subscribe", kinds);
            client
        });
    assert_eq!(
        keen.request("racelog/subscribe", json!({"kinds": ["crash"]}))["error"]["code"],
        -32602
    );
    home.append("telemetry/a.jsonl", (1..=EVENTS).map(incident).collect::<String>());
    let stored = || home.sql("SELECT id FROM events WHERE kind = 'incident' ORDER BY at");
    eventually(|| stored().len() as u64, EVENTS + 1);
    for client in [&mut keen, &mut deaf] {
        let events: Vec<_> = (0..EVENTS).map(|_| next(client, "racelog/event")).collect();
        conforms(&events[0], "notification.event.params.schema.json");
        assert_eq!(super::column(&events.into(), "id"), json!(stored()[1..]));
    }
    let stop = json!({"event": "enter", "car_idx": 1, "timestamp": START + EVENTS + 1});
    home.append("telemetry/a.jsonl", lines([json!({"subject": "iracing.pit", "data": stop})]));
    assert_eq!(next(&mut choosy, "racelog/event")["kind"], "pit_stop");
}

#[test]
fn warnings_reach_a_client_that_sets_a_log_level() {
    let home = Home::new();
    std::os::unix::fs::symlink(home.path("unmounted"), home.path("chat")).unwrap();
    let _daemon = home.serve();
    let mut client = home.mcp();
    client.ask("logging/setLevel", json!({"level": "warning"}));
    let message = client.until(|message| message["method"] == "notifications/message");
    assert!(message["params"]["data"].as_str().unwrap().contains("chat"), "{message}");
}
