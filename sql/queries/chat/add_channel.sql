INSERT INTO chat_channels (name, name_key) VALUES (?1, ?2)
