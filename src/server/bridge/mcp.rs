//! An MCP client's session, across restarts.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use rmcp::ErrorData;
use serde::Deserialize;
use serde_json::{Value, json};

use super::conversation::Dialect;
use crate::catalog::notifications;
use crate::server::lines;
use crate::server::mcp::{POSITION, RESUME};

/// Followed by its method, the id of a replayed request, whose reply the client has had before.
const REPLAY_ID: &str = "racelog-stdio-replay:";
const INITIALIZE: &str = "initialize";
const INITIALIZED: &str = "notifications/initialized";
const SUBSCRIBE: &str = "resources/subscribe";
const LISTEN: &str = "subscriptions/listen";
const CANCELLED: &str = "notifications/cancelled";

#[derive(Default)]
pub struct Mcp {
    pending: Vec<Pending>,
    /// What the daemon has accepted of the handshake and the subscriptions.
    setup: BTreeMap<Setting, Value>,
    /// The listen requests that were acknowledged. They stay open, under their own ids.
    streams: Vec<Value>,
    /// How far this daemon has told each feed, by the method that subscribes to it.
    positions: HashMap<String, i64>,
    /// Every daemon numbers its own requests from 0. This is added for the client, so that a late
    /// reply to one daemon is not taken by the next for the answer to another question.
    first_question: u64,
    next_question: u64,
    has_ended: bool,
}

/// A request that has no reply yet.
struct Pending {
    id: Value,
    /// Null unless it sets something up or ends it.
    request: Value,
}

/// In the order of replay.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Setting {
    Hello,
    Ready,
    LogLevel,
    Resource(String),
    Feed(&'static str),
}

impl Setting {
    /// What a request is about, and whether it begins that rather than ends it.
    fn of(method: &str, params: &Value) -> Option<(Self, bool)> {
        Some(match method {
            INITIALIZE => (Self::Hello, true),
            "logging/setLevel" => (Self::LogLevel, true),
            SUBSCRIBE | "resources/unsubscribe" => {
                (Self::Resource(params["uri"].to_string()), method == SUBSCRIBE)
            }
            _ => {
                let mut feeds = notifications::ALL.iter();
                let feed =
                    feeds.find(|feed| [feed.subscribe, feed.unsubscribe].contains(&method))?;
                (Self::Feed(feed.subscribe), method == feed.subscribe)
            }
        })
    }
}

/// Enough to route a message by, without building a large answer.
#[derive(Default, Deserialize)]
struct Head {
    id: Option<Value>,
    method: Option<String>,
}

impl Dialect for Mcp {
    fn for_daemon<'a>(&mut self, line: &'a [u8]) -> Option<Cow<'a, [u8]>> {
        let Head { id, method } = serde_json::from_slice(line).unwrap_or_default();
        match (id, method.as_deref()) {
            (Some(id), Some(method)) => {
                let lasts = method == LISTEN || Setting::of(method, &Value::Null).is_some();
                let request = if lasts { parse(line) } else { Value::Null };
                self.pending.push(Pending { id, request });
            }
            (Some(Value::Number(id)), None) if self.first_question > 0 && is_reply(line) => {
                let asked = id.as_u64()?.checked_sub(self.first_question)?;
                return Some(with(line, "/id", asked));
            }
            (None, Some(INITIALIZED)) => drop(self.setup.insert(Setting::Ready, parse(line))),
            (None, Some(CANCELLED)) => {
                let id = &parse(line)["params"]["requestId"];
                self.settle(id);
                self.streams.retain(|stream| stream["id"] != *id);
            }
            _ => {}
        }
        Some(line.into())
    }

    fn for_client<'a>(&mut self, line: &'a [u8]) -> Option<Cow<'a, [u8]>> {
        let Head { id, method } = serde_json::from_slice(line).unwrap_or_default();
        let is_news = match (id, method.as_deref()) {
            (Some(id), Some(_)) => return Some(self.renumber(line, "/id", &id)),
            (None, Some(CANCELLED)) => {
                let id = &parse(line)["params"]["requestId"];
                return Some(self.renumber(line, "/params/requestId", id));
            }
            (Some(id), None) => self.note_reply(&id, line),
            (None, Some("notifications/subscriptions/acknowledged")) => self.open_stream(line),
            (None, Some(method)) => {
                if let Some(feed) = notifications::ALL.iter().find(|feed| feed.method == method) {
                    self.advance(feed.subscribe, &parse(line)["params"]);
                }
                true
            }
            (None, None) => true,
        };
        is_news.then_some(line.into())
    }

    fn fail_pending(&mut self, why: &str) -> Vec<u8> {
        let error = ErrorData::internal_error(why.to_owned(), None);
        let streams = self.streams.extract_if(.., |_| self.has_ended).map(|s| s["id"].clone());
        let ids = self.pending.drain(..).map(|pending| pending.id).chain(streams);
        ids.flat_map(|id| lines::error_line(&id, &error)).collect()
    }

    fn replay(&mut self) -> Vec<u8> {
        self.first_question = self.next_question;
        for (setting, message) in &mut self.setup {
            let method = message["method"].as_str().unwrap_or_default().to_owned();
            if let Some(id) = message.get_mut("id") {
                *id = format!("{REPLAY_ID}{method}").into();
            }
            if let Setting::Resource(_) = setting {
                mark_resumed(message, true.into());
            } else if let Some(position) = self.positions.remove(&method) {
                mark_resumed(message, position.into());
            }
        }
        self.streams.iter_mut().for_each(|stream| mark_resumed(stream, true.into()));
        let messages = self.setup.values().chain(&self.streams);
        messages.flat_map(|message| format!("{message}\n").into_bytes()).collect()
    }

    fn end(&mut self) {
        self.has_ended = true;
    }
}

impl Mcp {
    /// Whether the reply is for the client.
    fn note_reply(&mut self, id: &Value, line: &[u8]) -> bool {
        if let Some(method) = id.as_str().and_then(|id| id.strip_prefix(REPLAY_ID)) {
            let reply = parse(line);
            if let Some(error) = reply.get("error") {
                tracing::warn!("the new daemon refused {method}: {}", error["message"]);
            }
            self.advance(method, &reply["result"]);
            return false;
        }
        if let Some(at) = self.streams.iter().position(|stream| stream["id"] == *id) {
            // A daemon that is stopping completes its streams, and the next one carries them on.
            let is_over = self.has_ended || parse(line).get("error").is_some();
            if is_over {
                self.streams.remove(at);
            }
            return is_over;
        }
        let request = self.settle(id).unwrap_or_default();
        let method = request["method"].as_str().unwrap_or_default();
        if let Some((setting, begins)) = Setting::of(method, &request["params"])
            && let Some(result) = parse(line).get("result")
        {
            self.advance(method, result);
            if begins {
                self.setup.insert(setting, request);
            } else {
                self.setup.remove(&setting);
            }
        }
        true
    }

    /// Whether this is the stream's first acknowledgement.
    fn open_stream(&mut self, line: &[u8]) -> bool {
        let id = &parse(line)["params"]["_meta"]["io.modelcontextprotocol/subscriptionId"];
        let request = self.settle(id);
        let is_first = request.is_some();
        self.streams.extend(request);
        is_first
    }

    /// A subscription's reply may come after its first notifications.
    fn advance(&mut self, subscribe: &str, told: &Value) {
        if let Some(position) = told["_meta"][POSITION].as_i64() {
            let known = self.positions.entry(subscribe.into()).or_insert(position);
            *known = position.max(*known);
        }
    }

    /// Gives the id of one of the daemon's requests as the client knows it.
    fn renumber<'a>(&mut self, line: &'a [u8], place: &str, id: &Value) -> Cow<'a, [u8]> {
        let Some(id) = id.as_u64() else { return line.into() };
        let id = id.saturating_add(self.first_question);
        self.next_question = self.next_question.max(id.saturating_add(1));
        with(line, place, id)
    }

    fn settle(&mut self, id: &Value) -> Option<Value> {
        let at = self.pending.iter().position(|pending| pending.id == *id)?;
        Some(self.pending.remove(at).request)
    }
}

fn parse(line: &[u8]) -> Value {
    serde_json::from_slice(line).unwrap_or_default()
}

fn is_reply(line: &[u8]) -> bool {
    let message = parse(line);
    message.get("result").or(message.get("error")).is_some()
}

/// The line with another id at the JSON Pointer `place`.
fn with(line: &[u8], place: &str, id: u64) -> Cow<'static, [u8]> {
    let mut message = parse(line);
    if let Some(old) = message.pointer_mut(place) {
        *old = id.into();
    }
    format!("{message}\n").into_bytes().into()
}

fn mark_resumed(request: &mut Value, from: Value) {
    let place = ["params", "_meta", RESUME].into_iter().fold(request, |parent, key| {
        if !parent.is_object() {
            *parent = json!({});
        }
        &mut parent[key]
    });
    *place = from;
}
