//! Asking the client's model, in the way of each revision. Any failure leaves the answer as it is.
#![expect(deprecated, reason = "2026-07-28 deprecates sampling, and clients still offer it")]

use std::time::Duration;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, ClientResult, CreateMessageRequest,
    CreateMessageRequestParams, CreateMessageResult, InputRequest, InputRequiredResult,
    SamplingMessage, ServerRequest,
};
use rmcp::service::PeerRequestOptions;
use serde::Deserialize;
use serde_json::Value;

use super::listing;
use super::session::{Request, Session, has_handshake};
use crate::catalog::Message;
use crate::catalog::sampling::SamplingEntry;
use crate::server::MAX_MESSAGE_BYTES;

/// A person may have to approve the request. Clients give up on a call after about a minute.
const PATIENCE: Duration = Duration::from_secs(50);
/// The client must send the state back inside one message, escaped.
const MAX_STATE_BYTES: usize = MAX_MESSAGE_BYTES / 2;

impl Session {
    /// Completes `answer` with the model's text, or asks the client to come back with it.
    pub(super) async fn sample(
        &self,
        sampling: &SamplingEntry,
        answer: Value,
        request: &Request,
    ) -> CallToolResponse {
        let can_sample = request.client_capabilities().is_some_and(|can| can.sampling.is_some());
        let Some(question) = can_sample.then(|| question(sampling, &answer)).flatten() else {
            return finish(sampling, answer, None);
        };
        if has_handshake(request) {
            return finish(sampling, answer, self.ask(question, request).await);
        }
        // The answer travels with the client, so that the text is joined to the very events that it
        // tells of. It is only ever given back to that client.
        let state = answer.to_string();
        if state.len() > MAX_STATE_BYTES {
            return finish(sampling, answer, None);
        }
        let wanted = [(sampling.name.into(), InputRequest::CreateMessage(question))];
        InputRequiredResult::new(Some(wanted.into()), Some(state)).into()
    }

    async fn ask(
        &self,
        question: CreateMessageRequest,
        request: &Request,
    ) -> Option<CreateMessageResult> {
        let _parked = self.park(request).ok()?;
        let question = ServerRequest::CreateMessageRequest(question);
        let options = PeerRequestOptions::with_timeout(PATIENCE);
        let asked = request.peer.send_request_with_option(question, options).await.ok()?;
        match self.until_closed(request, asked.await_response()).await? {
            Ok(ClientResult::CreateMessageResult(reply)) => Some(*reply),
            _ => None,
        }
    }
}

/// The answer to a call that comes back from an `input_required` result.
pub fn resume(sampling: &SamplingEntry, call: &CallToolRequestParams) -> Option<CallToolResponse> {
    let answer =
        serde_json::from_str(call.request_state.as_ref()?).ok().filter(Value::is_object)?;
    let reply = call.input_responses.as_ref().and_then(|replies| replies.get(sampling.name));
    Some(finish(sampling, answer, reply.and_then(|r| CreateMessageResult::deserialize(r).ok())))
}

fn question(sampling: &SamplingEntry, answer: &Value) -> Option<CreateMessageRequest> {
    let (messages, metadata) = (sampling.request)(answer)?;
    let messages = messages.0.into_iter().map(|message| match message {
        Message::Text(text) => SamplingMessage::user_text(text),
        Message::Resource(document) => SamplingMessage::user_text(document.content.to_string()),
    });
    let params = CreateMessageRequestParams::new(messages.collect(), sampling.max_tokens);
    Some(CreateMessageRequest::new(
        params.with_system_prompt(sampling.system_prompt).with_metadata(metadata),
    ))
}

fn finish(
    sampling: &SamplingEntry,
    mut answer: Value,
    reply: Option<CreateMessageResult>,
) -> CallToolResponse {
    let blocks = reply.iter().flat_map(|reply| reply.message.content.iter());
    let text: String = blocks.filter_map(|block| Some(block.as_text()?.text.as_str())).collect();
    if !text.trim().is_empty() {
        answer[sampling.field] = text.trim().into();
    }
    listing::answer(answer)
}
