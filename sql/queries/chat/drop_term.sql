DELETE FROM chat_terms WHERE term = ?1 AND messages = 0
