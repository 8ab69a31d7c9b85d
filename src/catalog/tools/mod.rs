//! The tools.

pub mod chat;
mod propose_penalty;
pub mod race;
pub(super) mod registry;
mod search_corpus;
pub mod status;

use std::sync::LazyLock;

use serde_json::Value;

use super::{Context, ToolEntry, ToolError};

/// Every tool, in the order that clients list them.
pub static ALL: LazyLock<Vec<ToolEntry>> = LazyLock::new(|| {
    vec![
        // Race.
        ToolEntry::of::<race::GetLiveSnapshot>(),
        ToolEntry::of::<race::GetCurrentBattle>(),
        ToolEntry::of::<race::GetFastestPractice>(),
        ToolEntry::of::<race::GetRoster>(),
        ToolEntry::of::<race::GetSessionHistory>(),
        ToolEntry::of::<race::GetCar>(),
        ToolEntry::of::<race::SummarizeRecentEvents>(),
        ToolEntry::of::<race::ListSessions>(),
        // Chat.
        ToolEntry::of::<chat::SearchChat>(),
        ToolEntry::of::<chat::RecentChat>(),
        // Rules.
        ToolEntry::of::<search_corpus::SearchCorpus>(),
        ToolEntry::of::<propose_penalty::ProposePenalty>(),
        // Registry.
        ToolEntry::of::<registry::GetSchema>(),
        ToolEntry::of::<registry::ListSchemas>(),
        ToolEntry::of::<registry::ValidateAsset>(),
        ToolEntry::of::<registry::GovernanceAudit>(),
        // System.
        ToolEntry::of::<status::GetStatus>(),
    ]
});

pub fn find(name: &str) -> Result<&'static ToolEntry, ToolError> {
    ALL.iter().find(|tool| tool.name == name).ok_or_else(|| {
        let names: Vec<_> = ALL.iter().map(|tool| tool.name).collect();
        ToolError::NotFound(format!("no tool is named {name:.60}; there are {}", names.join(", ")))
    })
}

/// A tool's whole answer, for the resources and prompts that are made of one.
pub(super) fn ask(context: &Context, name: &str, arguments: Value) -> Result<Value, ToolError> {
    let tool = find(name)?;
    tool.run(context, tool.input.check(arguments)?)
}
