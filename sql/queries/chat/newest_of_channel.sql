SELECT stamp FROM chat INDEXED BY chat_by_channel
WHERE channel_id = ?4 AND stamp BETWEEN ?1 AND ?2 AND NOT removed
ORDER BY stamp DESC LIMIT ?3
