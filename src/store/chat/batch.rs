//! Storing one turn's chat records: each message once, edits applied, removals hidden.

use rusqlite::params;
use xxhash_rust::xxh3::Xxh3Default;

use super::chunk::{Chunk, Packed};
use super::rows::{Row, Rows, Stored};
use super::speakers::{Speaker, Speakers};
use crate::formats::chat::{Ban, QuotedDeletion};
use crate::store::{FileId, Result, Tx};
use crate::time::{Span, Time};

/// Nothing is complete until [`Self::finish`].
pub struct Batch<'t> {
    tx: &'t Tx<'t>,
    file: FileId,
    rows: Rows<'t>,
    speakers: Speakers,
    /// The times of the file's messages so far.
    span: Option<Span>,
    provisional: Option<String>,
}

impl<'t> Batch<'t> {
    /// Begins by taking back the file's provisional message, which is about to be read again.
    pub fn new(tx: &'t Tx<'t>, file: FileId) -> Result<Self> {
        let (span, provisional) = chat_file(tx, file)?.unzip();
        let mut rows = Rows::new(tx)?;
        if let Some(id) = provisional.flatten()
            && let Some(stored) = rows.by_id(&id)?.filter(|stored| stored.row.file == file)
        {
            rows.delete(&stored)?;
        }
        Ok(Self { tx, file, rows, speakers: Speakers::default(), span, provisional: None })
    }

    pub fn store(&mut self, chunk: &Chunk) -> Result<()> {
        // Removals first, so that their messages never enter the index.
        chunk.deletions.iter().try_for_each(|id| self.delete(id))?;
        chunk.bans.iter().try_for_each(|ban| self.ban(ban))?;

        let any_deletions: bool = self.tx.value(sql!("chat/any_deletions"), [])?;
        let speakers = chunk.authors.iter().map(|author| self.speakers.of(self.tx, author));
        let speakers = speakers.collect::<Result<Vec<_>>>()?;
        let mut rows = Vec::with_capacity(chunk.messages.len());
        for message in &chunk.messages {
            let mut row = self.row(chunk, message, speakers[message.author])?;
            row.removed |= any_deletions && self.tx.value(sql!("chat/is_deleted"), [&row.id])?;
            // Half a row must not pass for an edit of the whole one.
            if !message.provisional || self.rows.by_id(&row.id)?.is_none() {
                self.provisional = message.provisional.then(|| row.id.to_string());
                rows.push(row);
            }
        }

        let suspects = self.rows.generation.suspects(self.tx, rows.iter().map(|row| &*row.id))?;
        let mut suspects = suspects.into_iter().peekable();
        for (n, row) in rows.into_iter().enumerate() {
            let mut earlier = None;
            while let Some((_, generation)) = suspects.next_if(|(index, _)| *index == n) {
                if earlier.is_none() {
                    earlier = self.rows.in_generation(generation, &row.id)?;
                }
            }
            self.put(row, earlier)?;
        }
        chunk.quoted_deletions.iter().try_for_each(|deletion| self.delete_quoted(deletion))?;
        self.rows.make_room()
    }

    pub fn finish(self) -> Result<()> {
        if let Some(Span { start, end }) = self.span {
            self.tx.execute(
                sql!("chat/save_file"),
                params![self.file, start, end, self.provisional],
            )?;
        }
        self.rows.finish()
    }

    fn delete(&mut self, id: &str) -> Result<()> {
        self.tx.execute(sql!("chat/add_deletion"), [id])?;
        self.rows.by_id(id)?.map_or(Ok(()), |stored| self.rows.hide(&stored))
    }

    fn ban(&mut self, ban: &Ban) -> Result<()> {
        for speaker in self.speakers.ban(self.tx, ban)? {
            let said = self.rows.said_by(speaker, Span::new(Time::MIN, ban.at))?;
            said.iter().try_for_each(|stored| self.rows.hide(stored))?;
        }
        Ok(())
    }

    fn delete_quoted(&mut self, deletion: &QuotedDeletion) -> Result<()> {
        for speaker in self.speakers.named(self.tx, &deletion.name, &deletion.channel)? {
            let said = self.rows.said_by(speaker, deletion.span())?;
            let mut quoted = said.iter().filter(|stored| deletion.quotes(&stored.row.text));
            quoted.try_for_each(|stored| self.rows.hide(stored))?;
        }
        Ok(())
    }

    fn row<'c>(&mut self, chunk: &'c Chunk, message: &Packed, speaker: Speaker) -> Result<Row<'c>> {
        self.cover(message.at);
        Ok(Row {
            id: match &message.id {
                Some(id) => chunk.string(id).into(),
                None => self.derive_id(chunk, message)?.into(),
            },
            at: message.at,
            speaker: speaker.id,
            channel: speaker.channel,
            file: self.file,
            removed: speaker.banned_until >= Some(message.at),
            edited_at: message.edited_at,
            text: chunk.string(&message.text).into(),
            folded: message.folded.as_ref().map(|folded| chunk.string(folded).into()),
            measure: message.measure,
        })
    }

    /// The channel is left out, because it may come from the name of a file that has a copy.
    fn derive_id(&self, chunk: &Chunk, message: &Packed) -> Result<String> {
        let username = &chunk.authors[message.author].username;
        let hash = content_hash(message.at, username, chunk.string(&message.text));
        let key = (self.file, message.at, hash.cast_signed());
        let before: u32 = self.tx.row(sql!("chat/repeats"), key, |row| row.get(0))?.unwrap_or(0);
        if !message.provisional {
            self.tx.execute(sql!("chat/set_repeats"), (key.0, key.1, key.2, before + 1))?;
        }
        Ok(format!("{:x}-{hash:016x}-{before}", message.at.millis()))
    }

    /// `earlier` is the row with this id in a full generation.
    fn put(&mut self, row: Row, earlier: Option<Stored>) -> Result<()> {
        let stored = match earlier {
            None if self.rows.add(&row)? => None,
            None => self.rows.in_generation(self.rows.generation.id, &row.id)?,
            found => found,
        };
        stored.map_or(Ok(()), |stored| self.merge(stored, row))
    }

    /// Makes one row of two with the same id, alike whichever was read first.
    fn merge(&mut self, stored: Stored, mut new: Row) -> Result<()> {
        let old = &stored.row;
        if old.text != new.text {
            let name =
                |row: &Row| self.tx.value::<String>(sql!("chat/speaker_name"), [row.speaker]);
            let author = name(&new)?;
            if old.at != new.at && name(old)? != author {
                // Two sources gave one id to different messages.
                let hash = content_hash(new.at, &author, &new.text);
                new.id = format!("{}~{hash:016x}", new.id).into();
                let earlier = self.rows.by_id(&new.id)?;
                return self.put(new, earlier);
            }
        }
        let (at, removed) = (old.at.min(new.at), old.removed || new.removed);
        let edited_at = Some(old.version().max(new.version()));
        let edits = old.text != new.text && new.version() >= old.version();
        let file = if edits || old.text == new.text { new.file } else { old.file };
        self.cover(at);
        if edits || (at, removed, edited_at) != (old.at, old.removed, Some(old.version())) {
            self.rows.delete(&stored)?;
            let (speaker, channel) = (old.speaker, old.channel);
            let standing = if edits { new } else { stored.row };
            self.rows.add(&Row { at, speaker, channel, file, removed, edited_at, ..standing })?;
        } else if file != old.file {
            self.tx.execute(sql!("chat/claim"), (stored.stamp.0, file))?;
        }
        Ok(())
    }

    fn cover(&mut self, at: Time) {
        self.span = Some(Span::instant(at).or_over(self.span));
    }
}

impl Tx<'_> {
    /// Forgets which messages without ids the file has had.
    pub fn forget_chat_file(&self, file: FileId) -> Result<()> {
        self.execute(sql!("chat/clear_repeats"), [file]).map(drop)
    }

    /// Deletes the messages that the file gave.
    pub fn delete_chat_of(&self, file: FileId) -> Result<()> {
        let Some((span, _)) = chat_file(self, file)? else { return Ok(()) };
        // A crowded millisecond spills into the next ones.
        let mut span = Span::new(span.start, span.end.plus_seconds(60.0));
        loop {
            let mut rows = Rows::new(self)?;
            let Some((_, reached)) = rows.delete_some(span, Some(file))? else { return Ok(()) };
            span.start = reached;
            rows.finish()?;
        }
    }

    /// Deletes some of the messages before `time`, and returns how many. Call it until that is 0.
    pub fn prune_chat(&self, time: Time) -> Result<u64> {
        let mut rows = Rows::new(self)?;
        let span = Span::new(Time::MIN, Time::from_millis(time.millis() - 1));
        let deleted = rows.delete_some(span, None)?.map_or(0, |(count, _)| count);
        rows.finish()?;
        if deleted == 0 {
            self.execute(sql!("chat/prune_repeats"), [time])?;
            self.execute(sql!("chat/prune_speakers"), [])?;
        }
        Ok(deleted)
    }
}

/// The times of a file's messages, and the id of its provisional one.
fn chat_file(tx: &Tx, file: FileId) -> Result<Option<(Span, Option<String>)>> {
    tx.row(sql!("chat/file"), [file], |row| Ok((Span::new(row.get(0)?, row.get(1)?), row.get(2)?)))
}

fn content_hash(at: Time, author: &str, text: &str) -> u64 {
    let mut hasher = Xxh3Default::new();
    for part in [&at.millis().to_le_bytes(), author.as_bytes(), &[0xff], text.as_bytes()] {
        hasher.update(part);
    }
    hasher.digest()
}
