//! Ingest's warnings, for a client that sets a log level.
#![expect(deprecated, reason = "2026-07-28 deprecates logging, and earlier revisions have it")]

use std::sync::Arc;
use std::time::Duration;

use rmcp::ErrorData;
use rmcp::model::{LoggingLevel, LoggingMessageNotificationParam, SetLevelRequestParams};

use super::session::{Request, Session};

pub type SetLevel = SetLevelRequestParams;

const SUBSCRIPTION: &str = "notifications/message";
const LOOK_EVERY: Duration = Duration::from_secs(2);

impl Session {
    /// Tells of each warning once, for as long as it stands.
    pub(super) fn log_from(&self, wanted: SetLevel, request: Request) -> Result<(), ErrorData> {
        use LoggingLevel::{Debug, Info, Notice, Warning};
        if !matches!(wanted.level, Debug | Info | Notice | Warning) {
            self.unsubscribe_from(SUBSCRIPTION);
            return Ok(());
        }
        let health = Arc::clone(&self.caller.shared.ingest.health);
        self.subscribe_to(SUBSCRIPTION, async move {
            let mut told = Vec::new();
            loop {
                let standing = health.warnings();
                for warning in standing.iter().filter(|warning| !told.contains(*warning)) {
                    let message =
                        LoggingMessageNotificationParam::new(Warning, warning.as_str().into());
                    request.peer.notify_logging_message(message).await.ok()?;
                }
                told = standing;
                tokio::time::sleep(LOOK_EVERY).await;
            }
        })
    }
}
