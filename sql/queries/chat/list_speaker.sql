INSERT OR FAIL INTO chat_by_speaker (speaker_id, stamp) SELECT ?1, value FROM json_each(?2)
