//! Private usage counts.

use serde_json::json;

use super::column;
use super::resources::read;
use crate::harness::{Home, eventually};

/// At this epsilon, the chance of any noise is about e^-100.
const NO_NOISE: [&str; 2] = ["--usage-epsilon", "100"];

fn move_counts_to_an_earlier_day(home: &Home) {
    let db = home.writable_db();
    db.execute("UPDATE OR REPLACE usage_counts SET day = date('now', '-2 days')", []).unwrap();
}

#[test]
fn nothing_is_counted_unless_asked_for() {
    let home = Home::new();
    let daemon = home.serve();
    home.mcp().tool("get_status", json!({}));
    daemon.stop();
    assert_eq!(home.count("usage_counts"), 0);
}

#[test]
fn a_day_is_published_when_finished_and_its_exact_counts_go() {
    let home = Home::new();
    let daemon = home.serve_with(&NO_NOISE);
    let (mut client, mut router) = (home.mcp(), home.connect());
    client.tool("get_status", json!({}));
    router.send(json!({"type": "callTool", "toolCallId": "c", "tool": "get_status"}));
    assert_eq!(router.receive().unwrap()["dp_metrics_emitted"], true);
    assert_eq!(read(&mut client, "usage", "racelog://usage")["counts"], json!([]));
    daemon.stop();

    move_counts_to_an_earlier_day(&home);
    let _daemon = home.serve_with(&NO_NOISE);
    eventually(
        || home.sql("SELECT tool, calls FROM usage_published WHERE calls"),
        ["get_status|2"],
    );
    assert_eq!(home.count("usage_counts WHERE calls"), 0);
    let mut client = home.mcp();
    let tools = client.result("tools/list", json!({}))["tools"].as_array().unwrap().len();
    let published = column(&read(&mut client, "usage", "racelog://usage")["counts"], "tool");
    assert_eq!(published.as_array().unwrap().len(), tools, "an uncalled tool has a count too");
}

#[test]
fn noise_is_drawn_once() {
    let home = Home::new();
    let published = [(); 2].map(|()| {
        home.serve_with(&["--usage-epsilon", "0.01"]).stop();
        move_counts_to_an_earlier_day(&home);
        home.serve_with(&["--usage-epsilon", "0.01"]).stop();
        home.sql("SELECT group_concat(calls), sum(calls) FROM usage_published")
    });
    assert_eq!(published[0], published[1]);
    // Every true count is 0, and each of the many noisy ones is above that half of the time.
    assert!(!published[0][0].ends_with("|0"), "{published:?}");
}
