-- By name or by the platform's id, in one channel or with NULL in all.
SELECT id FROM chat_speakers
WHERE (name_key = ?1 OR login_key = ?1 OR author_id = ?2) AND (?3 IS NULL OR channel_id = ?3)
