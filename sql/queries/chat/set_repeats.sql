INSERT OR REPLACE INTO chat_repeats (file_id, at_ms, hash, count) VALUES (?1, ?2, ?3, ?4)
