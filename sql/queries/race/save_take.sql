INSERT INTO takes (id, session, source, file_id, first_ms, last_ms, first_s, last_s, dated, ordinal, track,
  layout, track_m, type, cars, from_start, saved_ms)
VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17)
ON CONFLICT (id) DO UPDATE SET
  (last_ms, last_s, dated, track, layout, track_m, type, cars, from_start) =
  (?6, ?8, ?9, ?11, ?12, ?13, ?14, ?15, ?16)
RETURNING id;
