//! File system events, which only make ingest look sooner than its next scan would.

use std::collections::HashMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;

use notify::{Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use super::daemon::Message;

pub struct Watch {
    watcher: notify::Result<RecommendedWatcher>,
    /// The device and inode of each watched folder, to notice another taking its place.
    watched: HashMap<PathBuf, (u64, u64)>,
}

impl Watch {
    pub fn new(inbox: Sender<Message>) -> Self {
        let forward = move |event: notify::Result<Event>| match event {
            Ok(event) if !event.need_rescan() => {
                event.paths.into_iter().for_each(|path| _ = inbox.send(Message::Changed(path)));
            }
            _ => _ = inbox.send(Message::Overflow),
        };
        let changes = notify::Config::default().with_event_kinds(EventKindMask::CORE);
        Self { watcher: RecommendedWatcher::new(forward, changes), watched: HashMap::new() }
    }

    /// Watches the folder that is at `root` now, if it is not watched already.
    pub fn keep(&mut self, root: &Path) -> Result<(), String> {
        let watcher = self.watcher.as_mut().map_err(|error| error.to_string())?;
        let Ok(folder) = root.metadata() else { return Ok(()) };
        let identity = (folder.dev(), folder.ino());
        if self.watched.get(root) != Some(&identity) {
            let _ = watcher.unwatch(root);
            watcher.watch(root, RecursiveMode::Recursive).map_err(|error| error.to_string())?;
            self.watched.insert(root.into(), identity);
        }
        Ok(())
    }

    /// Has the next [`Self::keep`] start afresh, since a new folder can get the old one's inode.
    pub fn distrust(&mut self, root: &Path) {
        self.watched.remove(root);
    }
}
