//! Chat files to chat rows. One thread parses and measures while the writer stores.

use std::sync::mpsc;

use super::{File, LoadError, Loader, Next, Release};
use crate::formats::Input;
use crate::formats::chat::{self, ChatRecord};
use crate::store::chat::{Batch, Chunk, Measurer};
use crate::store::{self, FileId, Tx};
use crate::threads::beside;
use crate::time::Time;

const CHUNK_RECORDS: usize = 8192;

pub struct ChatLoader;

impl Loader for ChatLoader {
    fn version(&self) -> u32 {
        chat::PARSER_VERSION
    }

    fn load(&mut self, tx: &Tx, file: &File, input: &mut Input) -> Result<Next, LoadError> {
        let mut batch = Batch::new(tx, file.id)?;
        let (chunks, parsed) = mpsc::sync_channel(1);
        let (read, stored) = beside(
            || parse(input, file.pruned_before, chunks),
            || parsed.into_iter().try_for_each(|chunk| batch.store(chunk)),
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
    let (mut chunk, mut records, mut failure) = (Chunk::default(), 0, None);
    chat::read(input, &mut |record| {
        match record {
            ChatRecord::Message(message) if Some(message.at) < since => {}
            ChatRecord::Message(message) => match measurer.measure(&message.text) {
                Ok(measure) => chunk.messages.push((message, measure)),
                Err(error) => failure = Some(error),
            },
            ChatRecord::Deletion { id } => chunk.deletions.push(id),
            ChatRecord::Ban(ban) => chunk.bans.push(ban),
            ChatRecord::QuotedDeletion(deletion) => chunk.quoted_deletions.push(deletion),
        }
        records += 1;
        if records % CHUNK_RECORDS == 0 {
            let _ = chunks.send(std::mem::take(&mut chunk));
        }
    })?;
    let _ = chunks.send(chunk);
    failure.map_or(Ok(()), |error| Err(error.into()))
}
