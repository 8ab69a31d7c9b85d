INSERT OR REPLACE INTO take_copies (take, file_id, last_s) VALUES (?1, ?2, ?3);
