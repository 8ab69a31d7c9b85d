//! What the bridge must remember in order to carry a client over to a new daemon.

use rmcp::ErrorData;
use serde::Deserialize;
use serde_json::Value;

use crate::server::lines;

/// The id of replayed requests, whose replies the client has had before.
const REPLAY_ID: &str = "racelog-stdio-replay";

#[derive(Default)]
pub struct Conversation {
    /// The ids of requests that have no reply yet.
    pending: Vec<Value>,
    /// The messages that set the session up, in order.
    setup: Vec<Value>,
}

#[derive(Default, Deserialize)]
struct Head {
    id: Option<Value>,
    method: Option<String>,
}

impl Conversation {
    pub fn note_sent(&mut self, line: &[u8]) {
        let Head { id, method } = serde_json::from_slice(line).unwrap_or_default();
        let Some(method) = method else { return };
        self.pending.extend(id);
        let whole = || serde_json::from_slice::<Value>(line).unwrap_or_default();
        match method.as_str() {
            "initialize"
            | "notifications/initialized"
            | "logging/setLevel"
            | "resources/subscribe"
            | "racelog/subscribe" => {
                let message = whole();
                self.forget(&method, &message);
                self.setup.push(message);
            }
            "resources/unsubscribe" => self.forget("resources/subscribe", &whole()),
            "racelog/unsubscribe" => self.forget("racelog/subscribe", &whole()),
            "notifications/cancelled" => self.settle(&whole()["params"]["requestId"]),
            _ => {}
        }
    }

    /// Whether the line is for the client.
    pub fn note_received(&mut self, line: &[u8]) -> bool {
        let Ok(Head { id: Some(id), method: None }) = serde_json::from_slice(line) else {
            return true;
        };
        self.settle(&id);
        id != REPLAY_ID
    }

    /// An error line for each request that will now never be answered.
    pub fn fail_pending(&mut self) -> Vec<u8> {
        let message = "the racelog daemon is not running; try again once it is back";
        let error = ErrorData::internal_error(message, None);
        self.pending.drain(..).flat_map(|id| lines::error_line(&id, &error)).collect()
    }

    /// The lines that give a new daemon the handshake and the subscriptions.
    pub fn replay(&self) -> Vec<u8> {
        let lines = self.setup.iter().cloned().map(|mut message| {
            if let Some(id) = message.get_mut("id") {
                *id = REPLAY_ID.into();
            }
            format!("{message}\n")
        });
        lines.collect::<String>().into()
    }

    fn settle(&mut self, id: &Value) {
        if let Some(index) = self.pending.iter().position(|pending| pending == id) {
            self.pending.remove(index);
        }
    }

    /// Drops the setup message with this method, and with the same `uri` as `like` or none.
    fn forget(&mut self, method: &str, like: &Value) {
        let uri = &like["params"]["uri"];
        self.setup.retain(|old| !(old["method"] == method && old["params"]["uri"] == *uri));
    }
}
