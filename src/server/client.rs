//! A small blocking client of the daemon's socket.

use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::lines;
use crate::catalog::ToolError;

const PATIENCE: Duration = Duration::from_secs(10);

pub struct Client {
    socket: BufReader<UnixStream>,
}

impl Client {
    pub fn connect(socket: &Path) -> io::Result<Self> {
        let socket = UnixStream::connect(socket)?;
        socket.set_read_timeout(Some(PATIENCE))?;
        Ok(Self { socket: BufReader::new(socket) })
    }

    /// A tool's whole answer.
    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<Value, ToolError> {
        #[derive(Deserialize)]
        struct Failure {
            error: ToolError,
        }

        let params = json!({"name": tool, "arguments": arguments});
        let mut reply = (self.request("tools/call", params))
            .map_err(|error| ToolError::Failed(format!("the daemon did not answer: {error}")))?;
        if let Some(answer) = reply.pointer_mut("/result/structuredContent") {
            return Ok(answer.take());
        }
        Err(match reply["result"]["content"][0]["text"].as_str() {
            Some(envelope) => serde_json::from_str::<Failure>(envelope)?.error,
            None => ToolError::Failed(format!("the daemon refused: {}", reply["error"]["message"])),
        })
    }

    fn request(&mut self, method: &str, params: Value) -> io::Result<Value> {
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        self.socket.get_mut().write_all(&lines::encode(&request)?)?;
        let mut reply = String::new();
        self.socket.read_line(&mut reply)?;
        Ok(serde_json::from_str(&reply)?)
    }
}
