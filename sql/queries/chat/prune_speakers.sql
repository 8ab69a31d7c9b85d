DELETE FROM chat_speakers WHERE NOT EXISTS (SELECT 1 FROM chat WHERE speaker_id = chat_speakers.id)
