//! rmcp's transport over one socket connection.
//!
//! rmcp starts a task for every request that it is given, and passes over lines that it cannot
//! parse. So this answers bad lines itself, and stops reading from a client that has too much
//! under way: one that floods or never reads then waits on its own socket, at no cost to others.

use std::collections::HashSet;
use std::io;
use std::sync::Arc;

use rmcp::model::{
    ClientJsonRpcMessage as Incoming, ClientNotification, ClientRequest, JsonRpcMessage, RequestId,
    ServerJsonRpcMessage as Outgoing,
};
use rmcp::transport::Transport;
use rmcp::{ErrorData, RoleServer};
use serde_json::Value;
use tokio::io::AsyncWriteExt;
use tokio::net::unix::OwnedWriteHalf;
use tokio::sync::{Mutex, watch};
use tokio_util::sync::CancellationToken;

use crate::server::lines::{self, Line, Lines};

/// Requests being answered, plus messages being written.
const MAX_UNDER_WAY: usize = 4;

/// What one connection has under way.
#[derive(Clone, Default)]
pub struct Flow(watch::Sender<Load>);

#[derive(Default)]
struct Load {
    answering: HashSet<RequestId>,
    writing: usize,
}

impl Flow {
    /// The request no longer holds up those behind it.
    pub fn release(&self, request: &RequestId) {
        self.0.send_if_modified(|load| load.answering.remove(request));
    }

    async fn until(&self, ready: impl Fn(&Load) -> bool) {
        let _ = self.0.subscribe().wait_for(ready).await;
    }
}

impl Load {
    fn total(&self) -> usize {
        self.answering.len() + self.writing
    }
}

pub struct SocketTransport {
    lines: Lines,
    output: Arc<Mutex<OwnedWriteHalf>>,
    flow: Flow,
    /// Cancelled when no more is to be read.
    closing: CancellationToken,
    /// Read but not yet admitted. Kept here because rmcp drops `receive` at any await.
    held: Option<Result<Incoming, Vec<u8>>>,
    /// The last request, if the next must wait for its reply.
    prerequisite: Option<RequestId>,
}

impl SocketTransport {
    pub fn new(
        first: Line,
        lines: Lines,
        output: OwnedWriteHalf,
        flow: Flow,
        closing: CancellationToken,
    ) -> Self {
        let output = Arc::new(Mutex::new(output));
        Self { lines, output, flow, closing, held: Some(parse(first)), prerequisite: None }
    }

    async fn next_message(&mut self) -> Option<Incoming> {
        loop {
            if self.held.is_none() {
                self.held = Some(parse(self.lines.next().await?));
            }
            match &self.held {
                Some(Ok(JsonRpcMessage::Request(request))) => {
                    // rmcp answers only one of two running requests that share an id.
                    let awaited = || self.prerequisite.iter().chain([&request.id]);
                    let is_free = |load: &Load| awaited().all(|id| !load.answering.contains(id));
                    self.flow.until(|load| load.total() < MAX_UNDER_WAY && is_free(load)).await;
                }
                Some(Err(_)) => self.flow.until(|load| load.writing == 0).await,
                _ => {}
            }
            match self.held.take()? {
                Ok(message) => return Some(self.admit(message)),
                Err(refusal) => drop(tokio::spawn(self.write(refusal))),
            }
        }
    }

    fn admit(&mut self, message: Incoming) -> Incoming {
        match &message {
            JsonRpcMessage::Request(request) => {
                self.prerequisite = sets_up(&request.request).then(|| request.id.clone());
                self.flow.0.send_if_modified(|load| load.answering.insert(request.id.clone()));
            }
            JsonRpcMessage::Notification(notice) => {
                if let ClientNotification::CancelledNotification(cancel) = &notice.notification {
                    cancel.params.request_id.iter().for_each(|id| self.flow.release(id));
                }
            }
            _ => {}
        }
        message
    }

    /// A client that has gone is no error: its connection just closes.
    fn write(&self, line: Vec<u8>) -> impl Future<Output = ()> + use<> {
        let (output, flow, closing) =
            (self.output.clone(), self.flow.clone(), self.closing.clone());
        flow.0.send_modify(|load| load.writing += 1);
        async move {
            if output.lock().await.write_all(&line).await.is_err() {
                closing.cancel();
            }
            flow.0.send_modify(|load| load.writing -= 1);
        }
    }
}

impl Transport<RoleServer> for SocketTransport {
    type Error = io::Error;

    fn send(&mut self, message: Outgoing) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let write = lines::encode(&message).map(|line| self.write(line));
        match &message {
            JsonRpcMessage::Response(response) => self.flow.release(&response.id),
            JsonRpcMessage::Error(error) => error.id.iter().for_each(|id| self.flow.release(id)),
            _ => {}
        }
        async move {
            write?.await;
            // Freeing a large answer takes a while, which the client need not wait for.
            drop(message);
            Ok(())
        }
    }

    /// Ends only once what was asked has been answered, since rmcp would then wait no longer.
    async fn receive(&mut self) -> Option<Incoming> {
        let closing = self.closing.clone();
        let message = closing.run_until_cancelled(self.next_message()).await.flatten();
        if message.is_none() {
            closing.cancel();
            self.flow.until(|load| load.total() == 0).await;
        }
        message
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The next request may depend on this one, or undo it.
fn sets_up(request: &ClientRequest) -> bool {
    let method = request.method();
    ["initialize", "logging/setLevel"].contains(&method)
        || method.ends_with("/subscribe")
        || method.ends_with("/unsubscribe")
}

/// A message, or the line that refuses it.
fn parse(line: Line) -> Result<Incoming, Vec<u8>> {
    let bytes = match line {
        Line::Whole(bytes) => bytes,
        Line::TooLarge(edges) => {
            let error = ErrorData::invalid_request(lines::too_large_message(), None);
            return Err(lines::error_line(&lines::id_at_an_edge(&edges), &error));
        }
    };
    match serde_json::from_slice(&bytes) {
        Ok(JsonRpcMessage::Request(request))
            if matches!(request.request, ClientRequest::CustomRequest(_)) => {}
        Ok(message) => return Ok(message),
        Err(_) => {}
    }
    parse_leniently(&bytes)
}

/// The slow way, which can say what is wrong, and takes null `arguments` for none.
fn parse_leniently(bytes: &[u8]) -> Result<Incoming, Vec<u8>> {
    let mut message: Value = serde_json::from_slice(bytes)
        .map_err(|error| lines::error_line(&Value::Null, &lines::not_json(&error)))?;
    if let Some(arguments @ Value::Null) = message.pointer_mut("/params/arguments") {
        *arguments = Value::Object(Default::default());
    }
    let id = Some(&message["id"]).filter(|id| id.is_number() || id.is_string()).cloned();
    let fault = match message {
        Value::Array(_) => "batches are not supported; send one message a line",
        _ => "not a JSON-RPC 2.0 message",
    };
    serde_json::from_value(message).map_err(|_| {
        lines::error_line(&id.unwrap_or_default(), &ErrorData::invalid_request(fault, None))
    })
}
