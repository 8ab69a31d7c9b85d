SELECT id FROM chat_speakers INDEXED BY chat_speakers_by_name
WHERE channel_id = ?1 AND username = ?2 AND name_key = ?3 AND login_key IS ?4 AND author_id IS ?5
