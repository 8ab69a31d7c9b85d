INSERT OR FAIL INTO chat_by_channel (channel_id, stamp) SELECT ?1, value FROM json_each(?2)
