INSERT OR FAIL INTO chat_keys (key) SELECT value FROM json_each(?2)
