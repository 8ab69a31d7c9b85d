SELECT stamp FROM chat_by_speaker
WHERE speaker_id = ?4 AND stamp BETWEEN ?1 AND ?2
ORDER BY stamp DESC LIMIT ?3
