INSERT INTO chat_messages_fts (rowid, message) VALUES (?1, ?2)
