//! Plain JSON-RPC methods, which need no handshake.
//!
//! A method is declared as a [`Tool`](super::Tool) is: its input is the params, and its answer is
//! the result. One type may be listed both here and among the tools.

use std::sync::LazyLock;

use serde_json::Value;

use super::tools::registry::{self, Verdict};
use super::{Context, ToolEntry, ToolError, envelope};

pub static ALL: LazyLock<Vec<ToolEntry>> = LazyLock::new(|| {
    vec![
        ToolEntry::of::<registry::GetSchema>(),
        ToolEntry::of::<registry::ListSchemas>(),
        ToolEntry::of::<registry::ValidateAsset>(),
        ToolEntry::of::<registry::GovernanceAudit>(),
    ]
});

pub fn find(name: &str) -> Option<&'static ToolEntry> {
    ALL.iter().find(|method| method.name == name)
}

/// Bad params give a result with `ok: false`.
pub fn run(method: &ToolEntry, context: &Context, params: Value) -> Result<Value, ToolError> {
    match method.input.examine(params) {
        Ok(arguments) => method.run(context, arguments),
        Err(errors) => envelope::answer(method.version, context.now, Verdict::invalid(errors)),
    }
}
