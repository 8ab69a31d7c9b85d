INSERT INTO chat_messages_fts (chat_messages_fts, rowid, message) VALUES ('delete', ?1, ?2)
