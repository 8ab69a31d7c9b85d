DELETE FROM chat_speakers WHERE id NOT IN (SELECT speaker_id FROM chat)
