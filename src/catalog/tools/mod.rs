//! The tools, a file each.

// Race.

// Chat.
pub mod chat;

// Rules.

// Registry.

// System.
pub mod status;

use std::sync::LazyLock;

use super::{ToolEntry, ToolError};

/// Every tool, in the order that clients list them.
pub static ALL: LazyLock<Vec<ToolEntry>> = LazyLock::new(|| {
    vec![
        // Race.

        // Chat.
        ToolEntry::of::<chat::SearchChat>(),
        ToolEntry::of::<chat::RecentChat>(),
        // Rules.

        // Registry.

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
