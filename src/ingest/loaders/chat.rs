//! Chat files to chat rows. One thread parses and measures while the writer stores.

use std::sync::mpsc;

use super::{File, LoadError, Loader, Next, Release};
use crate::formats::Input;
use crate::formats::chat::{self, ChatRecord};
use crate::store::chat::{Batch, Chunk, Measurer};
use crate::store::{self, FileId, Tx};
use crate::threads::in_parallel;
use crate::time::Time;

const CHUNK_RECORDS: usize = 16_384;

pub struct ChatLoader;

impl Loader for ChatLoader {
    fn version(&self) -> u32 {
        chat::PARSER_VERSION
    }

    fn load(&mut self, tx: &Tx, file: &File, input: &mut Input) -> Result<Next, LoadError> {
        let mut batch = Batch::new(tx, file.id)?;
        let (chunks, parsed) = mpsc::sync_channel(1);
        let (read, stored) = in_parallel(
            || parse(input, file.pruned_before, chunks),
            || parsed.into_iter().try_for_each(|chunk| batch.store(&chunk)),
        );
        stored?;
        read?;
        batch.finish()?;
        Ok(Next::Continue)
    }

    fn release(&mut self, tx: &Tx, file: FileId, why: Release) -> store::Result<()> {
        if why == Release::Rebuild {
            tx.delete_chat_of(file)?;
        }
        tx.forget_chat_file(file)
    }
}

/// A send fails only if the writer has failed, which it reports itself.
fn parse(
    input: &mut Input,
    since: Option<Time>,
    chunks: mpsc::SyncSender<Chunk>,
) -> Result<(), LoadError> {
    let mut measurer = Measurer::new()?;
    let (mut chunk, mut failure) = (Chunk::default(), None);
    chat::read(input, &mut |record| {
        let is_pruned = matches!(&record, ChatRecord::Message(message) if Some(message.at) < since);
        if !is_pruned && let Err(error) = chunk.add(record, &mut measurer) {
            failure = Some(error);
        }
        if chunk.records() >= CHUNK_RECORDS {
            let _ = chunks.send(std::mem::take(&mut chunk));
        }
    })?;
    let _ = chunks.send(chunk);
    failure.map_or(Ok(()), |error| Err(error.into()))
}
