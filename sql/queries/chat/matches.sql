-- Matches in key order, from a key on. phrase_hits() is racelog's own, in src/store/fts5.rs.
SELECT rowid, phrase_hits(chat_messages_fts) FROM chat_messages_fts(?1) WHERE rowid >= ?2
