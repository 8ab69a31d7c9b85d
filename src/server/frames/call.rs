//! One `callTool`, from its plan to its last frame.

use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::{Value, json};

use super::Outbox;
use super::frame::{self, Call, Code};
use crate::catalog::{ToolEntry, tools};
use crate::server::budget::Share;
use crate::server::{Caller, DEFAULT_TIMEOUT};
use crate::time::Time;

const CHAMPION: &str = "all_words";
const CHALLENGER: &str = "any_word";
/// The fields of an answer whose items are also streamed one by one.
const STREAMED: [&str; 3] = ["results", "events", "messages"];

/// How a search went, as its answer says.
#[derive(Deserialize)]
struct Contest {
    #[serde(rename = "match")]
    matching: String,
    /// The share of the query's words in the top hit.
    coverage: f64,
    hit_count: usize,
}

pub fn has_capability(tool: &ToolEntry, capability: &str) -> bool {
    let has_field =
        |name: &&str| tool.output.get("properties").is_some_and(|all| all.get(name).is_some());
    match capability {
        "streaming" => STREAMED.iter().any(has_field),
        "roles" => has_field(&"match"),
        _ => false,
    }
}

pub async fn run(caller: Caller, call: Call, share: Option<Share>, outbox: Outbox) {
    let reply = Reply { id: call.id.clone(), stream: call.stream, started: Instant::now(), outbox };
    let answer = reply.answer(&caller, call).await;
    drop(share);
    match answer {
        Ok(answer) => reply.finish(&answer, caller.shared.usage.is_some()).await,
        Err(error) => reply.outbox.send(error).await,
    }
}

struct Reply {
    id: String,
    stream: bool,
    started: Instant,
    outbox: Outbox,
}

impl Reply {
    /// The tool's whole answer, or the `error` frame.
    async fn answer(&self, caller: &Caller, call: Call) -> Result<Value, Value> {
        let refuse = |code, message: String| frame::error(Some(&self.id), code, &message);
        let tool =
            tools::find(&call.tool).map_err(|e| refuse(Code::ToolNotFound, e.to_string()))?;
        let arguments =
            tool.input.check(call.parameters).map_err(|e| frame::tool_error(&self.id, &e))?;
        if self.stream {
            self.outbox.send(self.plan(tool)).await;
            self.event("tool_execution_start", None).await;
        }
        let limit = call.timeout_seconds.map_or(DEFAULT_TIMEOUT, Duration::from_secs_f64);
        match tokio::time::timeout(limit, caller.call(tool, arguments, call.priority)).await {
            Ok(answer) => answer.map_err(|error| frame::tool_error(&self.id, &error)),
            Err(_) => Err(refuse(Code::Cancelled, format!("timeout: no answer within {limit:?}"))),
        }
    }

    fn plan(&self, tool: &ToolEntry) -> Value {
        let step = |id, text| json!({"step_id": id, "description": text, "tool": tool.name});
        let mut steps = vec![step("query", "Answer from the database")];
        let mut roles = Vec::new();
        if has_capability(tool, "roles") {
            steps = vec![
                step(CHAMPION, "Look for every word"),
                step(CHALLENGER, "If nothing has them all, look for any word"),
            ];
            let cast = [("champion", CHAMPION), ("challenger", CHALLENGER)];
            roles.extend(cast.map(|(role, model)| json!({"role": role, "model": model})));
        }
        let plan = json!({"description": format!("Call {}", tool.name), "steps": steps});
        json!({"type": "plan", "toolCallId": self.id, "plan": plan, "roles": roles})
    }

    async fn finish(&self, answer: &Value, counted: bool) {
        let latency_ms = (self.started.elapsed().as_micros() as f64) / 1000.0;
        let contest = Contest::deserialize(answer).ok();
        let strategy =
            contest.as_ref().map(|c| if c.matching == "any" { CHALLENGER } else { CHAMPION });
        if strategy == Some(CHALLENGER) {
            self.event("challenger_selected", strategy).await;
        }
        let items =
            STREAMED.iter().filter(|_| self.stream).find_map(|name| answer[name].as_array());
        let items = items.map_or(&[][..], Vec::as_slice);
        for (index, item) in items.iter().enumerate() {
            self.outbox.send(self.output(index, item, "is_partial")).await;
        }
        if self.stream {
            self.event("tool_execution_end", strategy).await;
        }
        let mut whole = self.output(items.len(), answer, "final");
        whole["dp_metrics_emitted"] = counted.into();
        whole["metadata"] = json!({"latency_ms": latency_ms});
        self.outbox.send(whole).await;
        // With no hit, nobody won.
        let won = contest.filter(|contest| contest.hit_count > 0);
        let last = json!({
            "type": "final",
            "final": true,
            "toolCallId": self.id,
            "model_used": strategy,
            "latency_ms": latency_ms,
            "metadata": won.map(|won| json!({"winner_model": strategy, "quality_score": won.coverage})),
        });
        self.outbox.send(last).await;
    }

    /// `mark` is `is_partial` or `final`.
    fn output(&self, index: usize, data: &Value, mark: &str) -> Value {
        let content = [json!({"type": "json", "data": data.to_string()})];
        json!({"type": "toolOutput", "toolCallId": self.id, "content": content, "sequence": index + 1, mark: true})
    }

    async fn event(&self, event: &str, model: Option<&str>) {
        let (now, data) = (Time::now(), json!({"toolCallId": self.id}));
        let frame = json!({"type": "event", "event": event, "model": model, "timestamp": now, "data": data});
        self.outbox.send(frame).await;
    }
}
