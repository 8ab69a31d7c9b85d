DELETE FROM chat_repeats WHERE file_id IN (SELECT id FROM files) AND at_ms < ?1
