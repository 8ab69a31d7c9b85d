INSERT INTO chat_bans (channel_id, kind, author, at_ms) VALUES (?1, ?2, ?3, ?4)
ON CONFLICT DO UPDATE SET at_ms = max(at_ms, excluded.at_ms)
