//! Telling one subscriber of changes.
//!
//! Ingest only raises counters. Each subscription then looks at the database in its own time, so
//! changes coalesce and a slow subscriber holds up nothing but itself.

use std::sync::Arc;
use std::time::Duration;

use rmcp::model::{CustomNotification, ServerNotification};
use rmcp::{Peer, RoleServer};
use serde_json::{Value, json};
use tokio::sync::watch;
use xxhash_rust::xxh3::xxh3_64;

use super::session::Request;
use crate::catalog::notifications::NotificationEntry;
use crate::catalog::{Arguments, Follows, ToolError, resources};
use crate::ingest::Revisions;
use crate::server::Caller;

/// The least time between two looks. A change after a quiet spell is told at once.
const PACE: Duration = Duration::from_millis(200);
/// In the `_meta` of a feed's reply and notifications: how far it has been told.
pub const POSITION: &str = "racelog/position";
/// In the `_meta` of a subscription that carries on an earlier one: a feed's position, else true.
pub const RESUME: &str = "racelog/resume";

struct Changes {
    revisions: watch::Receiver<Revisions>,
    follows: Follows,
    seen: u64,
    next_look: tokio::time::Instant,
}

impl Changes {
    fn from_now(caller: &Caller, follows: Follows) -> Self {
        let revisions = caller.shared.ingest.revisions.clone();
        let seen = follows(&revisions.borrow());
        Self { revisions, follows, seen, next_look: tokio::time::Instant::now() }
    }

    fn are_waiting(&self) -> bool {
        (self.follows)(&self.revisions.borrow()) != self.seen
    }

    /// `None` once ingest has ended.
    async fn next(&mut self) -> Option<()> {
        tokio::time::sleep_until(self.next_look).await;
        let (follows, seen) = (self.follows, self.seen);
        self.seen = follows(&*self.revisions.wait_for(|now| follows(now) != seen).await.ok()?);
        self.next_look = tokio::time::Instant::now() + PACE;
        Some(())
    }
}

/// Watches one resource, which need not exist yet.
pub struct ResourceWatch {
    caller: Caller,
    uri: Arc<str>,
    changes: Changes,
    /// Of the content that the client is taken to know.
    known: Option<u64>,
    /// It may have changed while the client was away.
    is_owed: bool,
}

impl ResourceWatch {
    pub async fn start(caller: Caller, uri: &str, request: &Request) -> Result<Self, ToolError> {
        let (resource, _) = resources::find(&caller.shared.config, uri)?;
        let changes = Changes::from_now(&caller, resource.follows);
        let is_owed = request.meta.contains_key(RESUME);
        let mut watch = Self { caller, uri: uri.into(), changes, known: None, is_owed };
        // After a commit meanwhile, there is no telling which side of it the client has seen.
        watch.known = watch.fingerprint().await.filter(|_| !watch.changes.are_waiting());
        Ok(watch)
    }

    /// Waits until the content differs.
    pub async fn changed(&mut self) -> Option<()> {
        if std::mem::take(&mut self.is_owed) {
            return Some(());
        }
        loop {
            self.changes.next().await?;
            let now = self.fingerprint().await;
            if now.is_none() || std::mem::replace(&mut self.known, now) != now {
                return Some(());
            }
        }
    }

    async fn fingerprint(&self) -> Option<u64> {
        let uri = Arc::clone(&self.uri);
        let hash = self.caller.read(move |context| {
            let mut content = match resources::read(context, &uri) {
                Err(ToolError::NotFound(_)) => Value::Null,
                read => read?.content,
            };
            content.as_object_mut().map(|fields| fields.remove("generated_at"));
            Ok(xxh3_64(content.to_string().as_bytes()))
        });
        hash.await.ok()
    }
}

/// One subscriber's place in a notification's feed.
pub struct Feed {
    caller: Caller,
    entry: &'static NotificationEntry,
    filter: Arguments,
    changes: Changes,
    position: i64,
}

impl Feed {
    pub async fn start(
        caller: Caller,
        entry: &'static NotificationEntry,
        filter: Arguments,
        request: &Request,
    ) -> Result<Self, ToolError> {
        let changes = Changes::from_now(&caller, entry.follows);
        let resumed = request.meta.get(RESUME).and_then(Value::as_i64);
        let position = caller.read(move |context| (entry.start)(context, resumed)).await?;
        Ok(Self { caller, entry, filter, changes, position })
    }

    pub fn position(&self) -> i64 {
        self.position
    }

    /// Ends when the peer or ingest does.
    pub async fn deliver(mut self, peer: Peer<RoleServer>) -> Option<()> {
        loop {
            let (after, position, filter) = (self.entry.after, self.position, self.filter.clone());
            let page = self.caller.read(move |context| after(context, position, filter)).await;
            // A failed read leaves the position, so the next change tries it again.
            let Some(page) = page.ok().filter(|page| page.position != position) else {
                self.changes.next().await?;
                continue;
            };
            self.position = page.position;
            for (position, mut params) in page.items {
                params["_meta"] = json!({POSITION: position});
                let notice = CustomNotification::new(self.entry.method, Some(params));
                peer.send_notification(ServerNotification::CustomNotification(notice))
                    .await
                    .ok()?;
            }
        }
    }
}
