-- The newest text from ?1 up to ?2, else the first after ?2 and up to ?3; and when the next one is.
SELECT at_ms, lineup_hash, (SELECT min(at_ms) FROM session_texts WHERE at_ms > ?2)
FROM session_texts WHERE rowid = coalesce(
  (SELECT rowid FROM session_texts WHERE at_ms BETWEEN ?1 AND ?2 ORDER BY at_ms DESC, rowid DESC),
  (SELECT rowid FROM session_texts WHERE at_ms BETWEEN ?2 AND ?3 ORDER BY at_ms, rowid));
