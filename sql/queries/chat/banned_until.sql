SELECT max(at_ms) FROM (
  SELECT at_ms FROM chat_bans WHERE channel_id = ?1 AND kind = 'name' AND author = ?2
  UNION ALL
  SELECT at_ms FROM chat_bans WHERE channel_id = ?1 AND kind = 'name' AND author = ?3
  UNION ALL
  SELECT at_ms FROM chat_bans WHERE channel_id = ?1 AND kind = 'id' AND author = ?4
)
