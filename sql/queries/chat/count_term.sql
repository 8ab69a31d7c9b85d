INSERT OR FAIL INTO chat_terms (term, messages) VALUES (?1, ?2)
ON CONFLICT DO UPDATE SET messages = messages + excluded.messages
