//! A bound on the large requests that are parsed or being answered, over all connections.
//!
//! Parsed, a message of tiny values takes up to 300 times its bytes, and up to a second of one of
//! the async threads. So large requests take turns, and small ones never wait for them.

use std::sync::{Arc, Mutex, PoisonError};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::MAX_MESSAGE_BYTES;

const SMALL_BYTES: usize = 4 << 10;

#[derive(Clone)]
pub struct Budget(Arc<Semaphore>);

/// A request's part of the budget, until it is released or its last clone is dropped.
#[derive(Clone)]
pub struct Share(Arc<Mutex<Option<OwnedSemaphorePermit>>>);

pub fn is_large(bytes: usize) -> bool {
    bytes > SMALL_BYTES
}

impl Budget {
    pub fn new() -> Self {
        Self(Arc::new(Semaphore::new(MAX_MESSAGE_BYTES)))
    }

    /// Waits for room to parse a message. `None` for a small one.
    pub async fn take(&self, bytes: usize) -> Option<Share> {
        let wanted = is_large(bytes).then_some(bytes.min(MAX_MESSAGE_BYTES) as u32)?;
        let permit = Arc::clone(&self.0).acquire_many_owned(wanted).await.ok();
        Some(Share(Arc::new(Mutex::new(permit))))
    }
}

impl Share {
    pub fn release(&self) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take();
    }
}
