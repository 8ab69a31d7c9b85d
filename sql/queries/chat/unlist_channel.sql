DELETE FROM chat_by_channel WHERE channel_id = ?1 AND stamp IN (SELECT value FROM json_each(?2))
