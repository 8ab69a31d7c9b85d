DELETE FROM chat_keys WHERE key IN (SELECT value FROM json_each(?2))
