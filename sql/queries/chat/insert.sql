-- Changes nothing if the open generation has the id already.
INSERT OR IGNORE INTO chat (
  stamp, id, speaker_id, channel_id, file_id, removed, shape, tokens, edited_at_ms, message, folded,
  generation
) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12)
