-- The take of session ?1 from source ?2: that of file ?3, unless it is NULL.
SELECT id, session, source, file_id, first_ms, last_ms, first_s, last_s, dated, ordinal, track,
  layout, track_m, type, cars, from_start, saved_ms
FROM takes WHERE session = ?1 AND source = ?2 AND (?3 IS NULL OR file_id = ?3);
