DELETE FROM chat_repeats WHERE file_id = ?1
