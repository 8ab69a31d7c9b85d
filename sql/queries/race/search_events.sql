-- The best ?2 events for the FTS5 expression ?1, newest first among equals.
SELECT sequence, events.id, events.session_id, events.kind, at_ms, session_s, lap, car, driver,
  other_car, other_driver, events.text, facts, events_fts.rank
FROM events_fts JOIN events ON sequence = events_fts.rowid
WHERE events_fts MATCH ?1
ORDER BY events_fts.rank, at_ms DESC, events.id LIMIT ?2;
