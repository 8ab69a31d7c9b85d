SELECT id FROM chat_channels WHERE name_key = ?1
