INSERT OR REPLACE INTO publisher_checkpoints (at_ms, state) VALUES (?1, ?2);
