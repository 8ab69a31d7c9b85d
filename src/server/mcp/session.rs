//! One MCP client's requests, answered from the catalog.

use std::sync::{Arc, LazyLock};

use rmcp::model::*;
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio_util::sync::CancellationToken;

use super::transport::Flow;
use crate::catalog::{ToolError, tools};
use crate::server::readers::Priority;
use crate::server::{Caller, DEFAULT_TIMEOUT};

type Request = RequestContext<RoleServer>;

static TOOLS: LazyLock<Vec<Tool>> = LazyLock::new(|| {
    let listing = tools::ALL.iter().map(|tool| {
        Tool::new(tool.name, tool.description, tool.input.schema().clone())
            .with_raw_output_schema(Arc::new(tool.output.clone()))
            .with_annotations(ToolAnnotations::new().read_only(true).open_world(false))
    });
    listing.collect()
});

pub struct Session {
    caller: Caller,
    pub(super) flow: Flow,
    pub(super) closing: CancellationToken,
}

impl Session {
    pub fn new(caller: Caller) -> Self {
        Self { closing: caller.shared.stop.child_token(), flow: Flow::default(), caller }
    }
}

/// Gives up on `work` when the client cancels it or it takes too long.
async fn bounded<T>(
    request: &Request,
    work: impl Future<Output = Result<T, ToolError>>,
) -> Result<T, ToolError> {
    match request.ct.run_until_cancelled(tokio::time::timeout(DEFAULT_TIMEOUT, work)).await {
        Some(Ok(result)) => result,
        Some(Err(_)) => Err(ToolError::Failed(format!("no answer within {DEFAULT_TIMEOUT:?}"))),
        None => Err(ToolError::Failed("cancelled".into())),
    }
}

impl ServerHandler for Session {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("racelog", env!("CARGO_PKG_VERSION")))
    }

    async fn initialize(
        &self,
        mut hello: InitializeRequestParams,
        request: Request,
    ) -> Result<InitializeResult, ErrorData> {
        let reply = self.negotiate_initialize(&hello)?;
        // rmcp would remember the revision that was asked for, not the one agreed.
        hello.protocol_version = reply.protocol_version.clone();
        request.peer.set_peer_info(hello);
        Ok(reply)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Request,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(TOOLS.clone()))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        request: Request,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = tools::find(&call.name).map_err(|error| {
            ErrorData::invalid_params(error.to_string(), Some(error.envelope()))
        })?;
        let answer = async {
            let arguments = tool.input.check(call.arguments.unwrap_or_default().into())?;
            self.caller.call(tool, arguments, Priority::Normal).await
        };
        Ok(match bounded(&request, answer).await {
            Ok(answer) => CallToolResult::structured(answer).into(),
            Err(error) => {
                CallToolResult::error(vec![ContentBlock::text(error.envelope().to_string())]).into()
            }
        })
    }
}
