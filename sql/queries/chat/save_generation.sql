INSERT OR REPLACE INTO chat_generations (id, messages, id_filter) VALUES (?1, ?2, ?3)
