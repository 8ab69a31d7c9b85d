-- Of one file, or with NULL, of all.
SELECT stamp, id, speaker_id, channel_id, file_id, removed, shape, tokens, edited_at_ms, message, folded
FROM chat WHERE stamp BETWEEN ?1 AND ?2 AND (?3 IS NULL OR file_id = ?3)
ORDER BY stamp LIMIT ?4
