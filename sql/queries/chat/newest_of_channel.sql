SELECT stamp FROM chat_by_channel
WHERE channel_id = ?4 AND stamp BETWEEN ?1 AND ?2
ORDER BY stamp DESC LIMIT ?3
