SELECT tokens, speaker_id, channel_id, coalesce(folded, message) FROM chat WHERE stamp = ?1
