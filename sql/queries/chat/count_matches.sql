SELECT count(*) FROM chat_messages_fts(?1)
