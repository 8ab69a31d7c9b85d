SELECT first_ms, last_ms, provisional_id FROM chat_files WHERE file_id = ?1
