INSERT INTO chat_speakers (channel_id, username, name_key, login_key, author_id)
VALUES (?1, ?2, ?3, ?4, ?5)
