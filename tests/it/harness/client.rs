//! A client of the daemon's socket.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;

use serde_json::{Value, json};

use super::{Home, PATIENCE, schemas};

pub struct Client {
    socket: BufReader<UnixStream>,
    requests: u64,
    /// Messages that [`Self::until`] has passed over.
    pub passed: Vec<Value>,
}

impl Home {
    /// A connection that has said nothing yet.
    pub fn connect(&self) -> Client {
        Client::over(UnixStream::connect(self.path("racelog.sock")).unwrap())
    }

    /// A connection past its MCP handshake.
    pub fn mcp(&self) -> Client {
        let mut client = self.connect();
        client.initialize("2025-06-18", json!({}));
        client
    }
}

impl Client {
    pub fn over(socket: UnixStream) -> Self {
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        Self { socket: BufReader::new(socket), requests: 0, passed: Vec::new() }
    }

    pub fn socket(&self) -> &UnixStream {
        self.socket.get_ref()
    }

    pub fn initialize(&mut self, revision: &str, capabilities: Value) -> Value {
        let who = json!({"name": "test", "version": "1"});
        let hello =
            json!({"protocolVersion": revision, "capabilities": capabilities, "clientInfo": who});
        let result = self.result("initialize", hello);
        self.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        result
    }

    pub fn send(&mut self, line: impl std::fmt::Display) {
        self.socket().write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    /// `None` once the daemon has closed the connection.
    #[track_caller]
    pub fn receive(&mut self) -> Option<Value> {
        let mut line = String::new();
        self.socket.read_line(&mut line).unwrap();
        (!line.is_empty()).then(|| serde_json::from_str(&line).unwrap())
    }

    #[track_caller]
    pub fn until(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let message = self.receive().expect("the daemon closed the connection");
            if wanted(&message) {
                return message;
            }
            self.passed.push(message);
        }
    }

    /// Sends a request, and returns its id.
    pub fn ask(&mut self, method: &str, params: Value) -> u64 {
        self.requests += 1;
        let id = self.requests;
        self.send(json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}));
        id
    }

    #[track_caller]
    pub fn reply_to(&mut self, id: u64) -> Value {
        self.until(|message| message["id"] == id && message["method"].is_null())
    }

    /// The whole reply, which may be an error.
    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.ask(method, params);
        self.reply_to(id)
    }

    #[track_caller]
    pub fn result(&mut self, method: &str, params: Value) -> Value {
        let mut reply = self.request(method, params);
        assert!(reply["error"].is_null(), "{method}: {reply}");
        reply["result"].take()
    }

    /// A tool's answer.
    #[track_caller]
    pub fn tool(&mut self, name: &str, arguments: Value) -> Value {
        let mut result = self.result("tools/call", json!({"name": name, "arguments": arguments}));
        assert_ne!(result["isError"], true, "{name}: {result}");
        schemas::checked_answer(name, result["structuredContent"].take())
    }
}
