//! Streamable HTTP, and its guards.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use super::{heavy, incident, occupy_reader, stateless};
use crate::harness::{Daemon, Home, eventually};

struct Server {
    address: String,
    _daemon: Daemon,
}

impl Server {
    fn start(home: &Home, flags: &[&str]) -> Self {
        let daemon = home.serve_with(&[&["--http", "127.0.0.1:0"], flags].concat());
        let log = daemon.log();
        let address = log.split("http://").nth(1).unwrap().split('/').next().unwrap().into();
        Self { address, _daemon: daemon }
    }

    fn send(&self, headers: &[(&str, &str)], body: impl ToString) -> TcpStream {
        let (body, mut stream) = (body.to_string(), TcpStream::connect(&self.address).unwrap());
        stream.set_read_timeout(Some(std::time::Duration::from_secs(30))).unwrap();
        let length = body.len().to_string();
        let usual = [
            ("Host", &*self.address),
            ("Accept", "application/json, text/event-stream"),
            ("Content-Type", "application/json"),
            ("Content-Length", &length),
            ("Connection", "close"),
        ];
        let all: std::collections::HashMap<_, _> = usual.iter().chain(headers).copied().collect();
        let head: String = all.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        stream.write_all(format!("POST /mcp HTTP/1.1\r\n{head}\r\n{body}").as_bytes()).unwrap();
        stream
    }

    /// The status, and the whole response.
    fn post(&self, headers: &[(&str, &str)], body: impl ToString) -> (u16, String) {
        let mut response = String::new();
        self.send(headers, body).read_to_string(&mut response).unwrap();
        (response.split(' ').nth(1).unwrap().parse().unwrap(), response)
    }
}

fn request(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
}

fn plain() -> Value {
    request("get_schema", json!({"name": "iracing.pit"}))
}

#[test]
fn a_session_calls_tools_and_plain_methods_need_none() {
    let home = Home::new();
    let server = Server::start(&home, &[]);
    let who = json!({"name": "test", "version": "1"});
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": who});
    let (_, response) = server.post(&[], request("initialize", hello));
    let session = response.lines().find_map(|line| line.strip_prefix("mcp-session-id: ")).unwrap();
    let call = request("tools/call", json!({"name": "get_status"}));
    assert!(server.post(&[("Mcp-Session-Id", session)], call).1.contains("structuredContent"));
    assert!(server.post(&[], plain()).1.contains(r#""ok":true"#));
}

#[test]
fn foreign_hosts_and_origins_are_refused() {
    let home = Home::new();
    let server = Server::start(&home, &["--http-hosts", "pit.test"]);
    for (header, value, status) in [
        ("Host", "localhost:1", 200),
        ("Host", "[::1]:1", 200),
        ("Host", "PIT.test", 200),
        ("Host", "rebound.test", 403),
        ("Host", "localhost.rebound.test", 403),
        ("Host", "192.0.2.1", 403),
        ("Origin", "http://localhost:5173", 200),
        ("Origin", "https://pit.test", 200),
        ("Origin", "https://other.test", 403),
        ("Origin", "null", 403),
    ] {
        assert_eq!(server.post(&[(header, value)], plain()).0, status, "{header}: {value}");
    }
}

#[test]
fn a_token_is_enforced_and_is_needed_off_loopback() {
    let home = Home::new();
    assert!(home.fails(&["serve", "--http", "0.0.0.0:0"]).contains("bearer token"));
    let server = Server::start(&home, &["--http-token", "s3cret"]);
    assert_eq!(server.post(&[], plain()).0, 401);
    for (given, status) in
        [("Bearer s3cret", 200), ("bearer s3cret", 200), ("Bearer s3c", 401), ("Basic s3cret", 401)]
    {
        assert_eq!(server.post(&[("Authorization", given)], plain()).0, status, "{given}");
    }
}

#[test]
fn bad_bodies_get_their_named_errors() {
    let home = Home::new();
    let server = Server::start(&home, &[]);
    for (body, status, name) in
        [("{oops".into(), 400, "-32700"), (" ".repeat((1 << 20) + 1), 413, "payload_too_large")]
    {
        let response = server.post(&[], body);
        assert!(response.0 == status && response.1.contains(name), "{response:?}");
    }
}

#[test]
fn a_large_request_has_its_turn_until_it_is_answered_or_becomes_a_stream() {
    let home = Home::new();
    let server = Server::start(&home, &[]);
    let who = json!({"name": "test", "version": "1"});
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": who});
    let (_, response) = server.post(&[], request("initialize", heavy(hello)));
    let session = response.lines().find_map(|line| line.strip_prefix("mcp-session-id: ")).unwrap();
    let headers = [("MCP-Protocol-Version", "2026-07-28"), ("Mcp-Method", "subscriptions/listen")];
    let listen = heavy(stateless(json!({"notifications": {}}), json!({})));
    let mut stream =
        BufReader::new(server.send(&headers, request("subscriptions/listen", listen))).lines();
    assert!(stream.any(|line| line.unwrap().contains("acknowledged")));

    let slow =
        request("tools/call", heavy(json!({"name": "get_schema", "arguments": {"name": "error"}})));
    let mut first = None;
    let pipe = occupy_reader(&home, "error", || {
        first = Some(server.send(&[("Mcp-Session-Id", session)], slow))
    });
    let mut second = server.send(&[], request("get_schema", heavy(json!({"name": "lap"}))));
    // The schema appears only now, so to find it the second must have waited.
    home.put("schemas/lap.schema.json", "{}");
    let is_found = |response: &str| response.contains(r#""ok":true"#);
    eventually(
        || is_found(&server.post(&[], request("get_schema", json!({"name": "lap"}))).1),
        true,
    );
    drop(pipe);
    let mut response = String::new();
    second.read_to_string(&mut response).unwrap();
    assert!(is_found(&response), "{response}");
}

#[test]
fn without_a_session_events_arrive_on_the_subscribing_request() {
    let home = Home::new();
    let server = Server::start(&home, &[]);
    let headers = [("MCP-Protocol-Version", "2026-07-28"), ("Mcp-Method", "racelog/subscribe")];
    let stream =
        server.send(&headers, request("racelog/subscribe", stateless(json!({}), json!({}))));
    let is_event = |line: &String| line.contains("notifications/racelog/event");
    let heard = std::thread::spawn(move || {
        BufReader::new(stream).lines().map(Result::unwrap).find(is_event)
    });
    // Nothing says when the subscription has begun, so events keep coming until one is heard.
    let mut n = 0;
    let feed = || {
        n += 1;
        home.append("telemetry/a.jsonl", incident(n));
        heard.is_finished()
    };
    eventually(feed, true);
    assert!(heard.join().unwrap().unwrap().contains("Ana Elm"));
}
