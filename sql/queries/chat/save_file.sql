INSERT OR REPLACE INTO chat_files (file_id, first_ms, last_ms, provisional_id) VALUES (?1, ?2, ?3, ?4)
