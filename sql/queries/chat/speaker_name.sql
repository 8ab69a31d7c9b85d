SELECT name_key FROM chat_speakers WHERE id = ?1
