//! What racelog says about itself.

use std::collections::BTreeMap;

use rmcp::model::ProtocolVersion;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::{Described, answer};
use crate::catalog::envelope::Answer;
use crate::catalog::resource::Resource;
use crate::catalog::{Context, Follows, NoArguments, ToolError, tools};
use crate::config::Config;
use crate::registry::builtin::FRAMES_VERSION;
use crate::store::PublishedUsage;

const USAGE_SHOWN_S: f64 = 90.0 * 86_400.0;

pub struct Status;

impl Resource for Status {
    const NAME: &str = "status";
    const URI: &str = "racelog://status";
    const DESCRIPTION: &str = "Row counts, how far behind ingest is, and recent problems.";
    const FOLLOWS: Follows = |revisions| revisions.any;
    type Arguments = NoArguments;
    type Content = Value;
    type Metadata = Described;

    fn read(context: &Context, _: NoArguments) -> Result<(Value, Described), ToolError> {
        answer(context, "get_status", Value::Null)
    }
}

pub struct SupportedVersions;

#[derive(Serialize, JsonSchema)]
pub struct Versions {
    /// The release of racelog.
    server: &'static str,
    /// The values of `schema_version` that each tool can answer with.
    tools: BTreeMap<&'static str, Vec<u32>>,
    protocols: Protocols,
}

#[derive(Serialize, JsonSchema)]
struct Protocols {
    /// Revisions of the Model Context Protocol.
    mcp: Vec<&'static str>,
    /// Versions of the typed frames.
    frames: Vec<&'static str>,
}

impl Resource for SupportedVersions {
    const NAME: &str = "supported_versions";
    const URI: &str = "racelog://supported_versions";
    const DESCRIPTION: &str = "The versions of each tool's answer, and of the protocols.";
    const FOLLOWS: Follows = |_| 0;
    type Arguments = NoArguments;
    type Content = Answer<Versions>;
    type Metadata = Described;

    fn read(context: &Context, _: NoArguments) -> Result<(Self::Content, Described), ToolError> {
        let mcp = ProtocolVersion::KNOWN_VERSIONS.iter().map(ProtocolVersion::as_str).collect();
        let versions = Versions {
            server: env!("CARGO_PKG_VERSION"),
            tools: tools::ALL.iter().map(|tool| (tool.name, vec![tool.version])).collect(),
            protocols: Protocols { mcp, frames: vec![FRAMES_VERSION] },
        };
        Ok((Answer::new(1, context.now, versions), Described::as_content_of(Self::NAME)))
    }
}

pub struct Usage;

#[derive(Serialize, JsonSchema)]
pub struct Counts {
    /// The last 90 finished days, newest first.
    counts: Vec<PublishedUsage>,
}

impl Resource for Usage {
    const NAME: &str = "usage";
    const URI: &str = "racelog://usage";
    const DESCRIPTION: &str = "Calls by tool and finished day, with noise that hides any one call.";
    const FOLLOWS: Follows = |revisions| revisions.any;
    type Arguments = NoArguments;
    type Content = Answer<Counts>;
    type Metadata = Described;

    fn read(context: &Context, _: NoArguments) -> Result<(Self::Content, Described), ToolError> {
        let counts = context.db.published_usage(&context.now.plus_seconds(-USAGE_SHOWN_S).day())?;
        Ok((Answer::new(1, context.now, Counts { counts }), Described::as_content_of(Self::NAME)))
    }

    fn is_offered(config: &Config) -> bool {
        config.usage_epsilon.is_some()
    }
}
