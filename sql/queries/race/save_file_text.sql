INSERT OR REPLACE INTO file_texts (file_id, info) VALUES (?1, ?2);
