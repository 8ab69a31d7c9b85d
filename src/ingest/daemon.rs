//! Ingest on a thread of its own, for as long as the daemon runs.

use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;

use tokio::sync::watch;

use super::Health;
use crate::config::Config;
use crate::store::{self, Tx, Writer};

/// Counters that rise with each commit that changes their area.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Revisions {
    pub chat: u64,
    pub race: u64,
    pub rules: u64,
    pub schemas: u64,
    /// Every commit, so also files and problems.
    pub any: u64,
}

type Job = Box<dyn FnOnce(&Tx) -> store::Result<()> + Send>;

pub(super) enum Message {
    Write(Job),
    Stop,
}

/// The daemon's side of a running ingest.
#[derive(Clone)]
pub struct Handle {
    pub health: Arc<Health>,
    /// Closes if the ingest thread ends, after which the daemon should exit with a failure.
    pub revisions: watch::Receiver<Revisions>,
    inbox: mpsc::Sender<Message>,
}

impl Handle {
    /// Has the one writer run `job` in a transaction, soon. A failure is logged.
    pub fn write(&self, job: impl FnOnce(&Tx) -> store::Result<()> + Send + 'static) {
        let _ = self.inbox.send(Message::Write(Box::new(job)));
    }
}

/// Ingest that is running. Dropping it finishes the turn in hand and closes the database.
pub struct Running {
    pub handle: Handle,
    thread: Option<JoinHandle<()>>,
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.handle.inbox.send(Message::Stop);
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

/// Takes the database for this process, creates or upgrades it, and starts to catch up and watch.
/// Readers can open the database once this returns.
pub fn start(config: &Config) -> anyhow::Result<Running> {
    let mut writer = Writer::open(&config.db)?;
    let (inbox, messages) = mpsc::channel();
    let (publish, revisions) = watch::channel(Revisions::default());
    let thread = std::thread::spawn(move || {
        let _publish = publish;
        while let Ok(Message::Write(job)) = messages.recv() {
            let _ = writer.write(job);
        }
    });
    let handle = Handle { health: Arc::new(Health::new()), revisions, inbox };
    Ok(Running { handle, thread: Some(thread) })
}
