INSERT OR IGNORE INTO session_texts (at_ms, lineup_hash, info) VALUES (?1, ?2, ?3);
