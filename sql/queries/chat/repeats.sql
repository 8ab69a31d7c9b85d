SELECT count FROM chat_repeats WHERE file_id = ?1 AND at_ms = ?2 AND hash = ?3
