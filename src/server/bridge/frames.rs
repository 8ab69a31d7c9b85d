//! A client of typed frames, across restarts. It has open calls, and no session.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::json;

use super::conversation::Dialect;
use crate::server::frames::frame::{self, Code, Incoming};
use crate::server::lines::Line;

#[derive(Default)]
pub struct Frames {
    pending: Vec<Pending>,
}

#[derive(PartialEq)]
enum Pending {
    Call(String),
    Listing(Option<String>),
}

#[derive(Deserialize)]
struct Head {
    r#type: String,
    #[serde(rename = "toolCallId")]
    call: Option<String>,
    request_id: Option<String>,
}

impl Dialect for Frames {
    fn for_daemon<'a>(&mut self, line: &'a [u8]) -> Option<Cow<'a, [u8]>> {
        self.pending.extend(match Incoming::parse(Line::Whole(line.into())) {
            Ok(Incoming::CallTool(call)) => Some(Pending::Call(call.id)),
            Ok(Incoming::ListTools { request_id, .. }) => Some(Pending::Listing(request_id)),
            Ok(Incoming::Heartbeat) => None,
            Err(refusal) => refusal["toolCallId"].as_str().map(|id| Pending::Call(id.into())),
        });
        Some(line.into())
    }

    fn for_client<'a>(&mut self, line: &'a [u8]) -> Option<Cow<'a, [u8]>> {
        let ended = serde_json::from_slice(line).ok().and_then(|head: Head| match &*head.r#type {
            "final" | "error" => head.call.map(Pending::Call),
            "listTools" => Some(Pending::Listing(head.request_id)),
            _ => None,
        });
        if let Some(at) = self.pending.iter().position(|pending| Some(pending) == ended.as_ref()) {
            self.pending.remove(at);
        }
        Some(line.into())
    }

    fn fail_pending(&mut self, why: &str) -> Vec<u8> {
        let errors = self.pending.drain(..).map(|pending| match pending {
            Pending::Call(id) => frame::error(Some(&id), Code::InternalError, why),
            Pending::Listing(request_id) => {
                let mut error = frame::error(None, Code::InternalError, why);
                error["error"]["details"] = json!({"request_id": request_id});
                error
            }
        });
        errors.flat_map(frame::encode).collect()
    }

    /// Tells the daemon the dialect, which also starts its heartbeats.
    fn replay(&mut self) -> Vec<u8> {
        frame::encode(json!({"type": "heartbeat"}))
    }
}
