DELETE FROM chat_by_speaker WHERE speaker_id = ?1 AND stamp IN (SELECT value FROM json_each(?2))
