//! What racelog is measured against. Both get their messages ready parsed, from its database.

use std::path::Path;

use anyhow::Result;
use rusqlite::Connection;
use tantivy::collector::TopDocs;
use tantivy::query::QueryParser;
use tantivy::schema::{IndexRecordOption, STORED, Schema, TextFieldIndexing, TextOptions};
use tantivy::{Index, IndexWriter, Searcher, TantivyDocument};

use crate::cpu::thread_cpu_ms;
use crate::daemon::timed;

const TANTIVY_WRITER_BYTES: usize = 500_000_000;

fn for_each_message(db: &Connection, mut visit: impl FnMut([&str; 4]) -> Result<()>) -> Result<()> {
    let mut statement =
        db.prepare("SELECT id, username, message, ts_iso FROM chat_messages WHERE NOT removed")?;
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()? {
        let text = |column: usize| anyhow::Ok(row.get_ref(column)?.as_str()?);
        visit([text(0)?, text(1)?, text(2)?, text(3)?])?;
    }
    Ok(())
}

pub struct Spent {
    pub wall_ms: f64,
    /// Without the waits for the disk.
    pub cpu_ms: f64,
}

/// The usual design, in one transaction. Fetching the messages is not counted.
pub fn load_by_trigger(source: &Connection, path: &Path) -> Result<Spent> {
    let fetching = spent(|| for_each_message(source, |_| Ok(())))?;
    let whole = spent(|| feed_trigger(source, path))?;
    std::fs::remove_file(path)?;
    Ok(Spent { wall_ms: whole.wall_ms - fetching.wall_ms, cpu_ms: whole.cpu_ms - fetching.cpu_ms })
}

fn spent(work: impl FnOnce() -> Result<()>) -> Result<Spent> {
    let cpu_ms = || thread_cpu_ms(Path::new("/proc/thread-self"));
    let (started_ms, ((), wall_ms)) = (cpu_ms()?, timed(work)?);
    Ok(Spent { wall_ms, cpu_ms: cpu_ms()? - started_ms })
}

fn feed_trigger(source: &Connection, path: &Path) -> Result<()> {
    let db = Connection::open(path)?;
    db.execute_batch(
        "PRAGMA journal_mode = WAL;
         PRAGMA synchronous = NORMAL;
         CREATE TABLE chat (id TEXT PRIMARY KEY, username, message, sent_at);
         CREATE VIRTUAL TABLE chat_fts USING fts5 (message, content = chat, tokenize = porter);
         CREATE TRIGGER feed AFTER INSERT ON chat BEGIN
           INSERT INTO chat_fts (rowid, message) VALUES (new.rowid, new.message);
         END;
         BEGIN",
    )?;
    let mut insert = db.prepare("INSERT OR IGNORE INTO chat VALUES (?1, ?2, ?3, ?4)")?;
    for_each_message(source, |message| Ok(insert.execute(message).map(drop)?))?;
    Ok(db.execute_batch("COMMIT")?)
}

/// Stemmed, with positions, memory-mapped and merged into one segment: tantivy at its fastest.
pub struct Tantivy {
    searcher: Searcher,
    parser: QueryParser,
}

impl Tantivy {
    pub fn build(source: &Connection, folder: &Path) -> Result<Self> {
        let indexing = TextFieldIndexing::default()
            .set_tokenizer("en_stem")
            .set_index_option(IndexRecordOption::WithFreqsAndPositions);
        let mut schema = Schema::builder();
        let fields = [
            schema.add_text_field("id", STORED),
            schema.add_text_field("username", STORED),
            schema.add_text_field(
                "message",
                TextOptions::default().set_indexing_options(indexing).set_stored(),
            ),
            schema.add_text_field("sent_at", STORED),
        ];
        std::fs::create_dir(folder)?;
        let index = Index::create_in_dir(folder, schema.build())?;
        let mut writer: IndexWriter = index.writer_with_num_threads(1, TANTIVY_WRITER_BYTES)?;
        writer.set_merge_policy(Box::new(tantivy::indexer::NoMergePolicy));
        for_each_message(source, |message| {
            let mut document = TantivyDocument::new();
            fields
                .into_iter()
                .zip(message)
                .for_each(|(field, text)| document.add_text(field, text));
            Ok(writer.add_document(document).map(drop)?)
        })?;
        writer.commit()?;
        writer.merge(&index.searchable_segment_ids()?).wait()?;
        let mut parser = QueryParser::for_index(&index, vec![fields[2]]);
        parser.set_conjunction_by_default();
        Ok(Self { searcher: index.reader()?.searcher(), parser })
    }

    pub fn top(&self, query: &str) -> Result<Vec<TantivyDocument>> {
        let query = self.parser.parse_query(query)?;
        let best = self.searcher.search(&query, &TopDocs::with_limit(10).order_by_score())?;
        best.into_iter().map(|(_, address)| Ok(self.searcher.doc(address)?)).collect()
    }
}
