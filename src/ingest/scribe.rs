//! The one writer, with the loaders whose memory must agree with it.

use anyhow::Context;

use super::derive;
use super::loaders::Loaders;
use crate::config::{Config, Folder};
use crate::store::{self, Changes, Lock, Tx, Writer};

pub struct Scribe {
    pub writer: Writer,
    loaders: Loaders,
    outside_revision: i64,
    /// Declared last, so that it outlives the connection.
    _lock: Lock,
}

impl Scribe {
    /// Creates what is missing of the instance, and takes its database.
    pub fn open(config: &Config) -> anyhow::Result<Self> {
        let folders = Folder::ALL.map(|folder| config.folder(folder));
        for folder in config.db.parent().into_iter().chain(folders) {
            // A link to a share that is away exists, and a scan will say what is wrong with it.
            if folder.symlink_metadata().is_err() {
                std::fs::create_dir_all(folder)
                    .with_context(|| format!("cannot create {}", folder.display()))?;
            }
        }
        let lock = Lock::take(&config.db)?;
        let writer = Writer::open(&config.db)?;
        Ok(Self { writer, loaders: Loaders::new(config), outside_revision: 0, _lock: lock })
    }

    /// Runs `work` in a transaction, together with the rows that follow from it.
    pub fn transact<T, E: From<store::Error>>(
        &mut self,
        config: &Config,
        work: impl FnOnce(&Tx, &mut Loaders) -> Result<T, E>,
    ) -> Result<(T, Changes), E> {
        let Self { writer, loaders, outside_revision, .. } = self;
        let result = writer.write(|tx| {
            let revision = tx.outside_revision()?;
            if std::mem::replace(outside_revision, revision) != revision {
                loaders.forget();
            }
            let value = work(tx, loaders)?;
            derive::update(tx, config)?;
            Ok((value, tx.changes()))
        });
        result.inspect_err(|_| loaders.forget())
    }
}
