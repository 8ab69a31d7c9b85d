-- The last take of session ?1 from source ?2 to begin by the session time ?3.
SELECT id, session, source, file_id, first_ms, last_ms, first_s, last_s, dated, ordinal, track,
  layout, track_m, type, cars, from_start, saved_ms
FROM takes WHERE session = ?1 AND source = ?2 AND first_s <= ?3
ORDER BY first_s DESC LIMIT 1;
