SELECT stamp FROM chat INDEXED BY chat_by_speaker
WHERE speaker_id = ?4 AND stamp BETWEEN ?1 AND ?2 AND NOT removed
ORDER BY stamp DESC LIMIT ?3
