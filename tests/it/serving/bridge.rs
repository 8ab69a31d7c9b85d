//! `racelog stdio`.

use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{Child, Stdio};

use serde_json::json;

use super::{incident, occupy_reader};
use crate::harness::{Client, Home, eventually, said};

fn bridge(home: &Home) -> (Child, Client) {
    let (ours, theirs) = UnixStream::pair().unwrap();
    let (input, output) = (OwnedFd::from(theirs.try_clone().unwrap()), OwnedFd::from(theirs));
    let child =
        home.command().arg("stdio").stdin(input).stdout(output).stderr(Stdio::null()).spawn();
    (child.unwrap(), Client::over(ours))
}

#[test]
fn with_no_daemon_it_says_how_to_start_one() {
    assert!(Home::new().fails(&["stdio"]).contains("`racelog serve`"));
}

#[test]
fn replies_are_delivered_after_input_ends() {
    let home = Home::new();
    let _daemon = home.serve();
    let (mut child, mut client) = bridge(&home);
    let pipe =
        occupy_reader(&home, "error", || _ = client.ask("get_schema", json!({"name": "error"})));
    for _ in 0..30 {
        client.ask("tools/call", json!({"name": "get_status"}));
    }
    client.socket().shutdown(Shutdown::Write).unwrap();
    drop(pipe);
    let replies: Vec<_> = std::iter::from_fn(|| client.receive()).collect();
    assert_eq!(replies.iter().filter(|reply| reply["result"].is_object()).count(), 31);
    assert_eq!((replies.len(), child.wait().unwrap().code()), (31, Some(0)));
}

#[test]
fn a_restart_fails_pending_calls_and_keeps_the_session() {
    let home = Home::new();
    home.put("telemetry/a.jsonl", incident(0));
    home.index();
    let daemon = home.serve();
    let (mut child, mut client) = bridge(&home);
    client.initialize("2025-06-18", json!({"sampling": {}}));
    client.result("resources/subscribe", json!({"uri": "racelog://chat/recent"}));
    let narrate = json!({"name": "summarize_recent_events", "arguments": {"narrate": true}});
    let pending = client.ask("tools/call", narrate.clone());
    client.until(|message| message["method"] == "sampling/createMessage");

    drop(daemon);
    assert_eq!(client.reply_to(pending)["error"]["code"], -32603);
    let _daemon = home.serve();
    eventually(|| client.request("ping", json!({}))["result"].is_object(), true);

    // Only a daemon that has had the handshake knows that this client can sample.
    client.ask("tools/call", narrate);
    client.until(|message| message["method"] == "sampling/createMessage");
    home.put("chat/a.jsonl", said(1, "bea", "hello"));
    client.until(|message| message["method"] == "notifications/resources/updated");
    assert!(client.passed.is_empty(), "a replayed request's reply reached the client");

    client.socket().shutdown(Shutdown::Write).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(0));
}
