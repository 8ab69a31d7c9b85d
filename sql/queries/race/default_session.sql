-- The session running at ?1 (give or take ?2 ms after its last data), else the newest that had
-- begun by then, else the newest. ?1 may be NULL.
SELECT key, id, track, layout, type, track_m, cars, started_ms, ended_ms, appended_ms
FROM sessions
ORDER BY
  ?1 BETWEEN started_ms AND ended_ms + ?2 DESC,
  started_ms <= ?1 DESC,
  whole_field DESC,
  dated DESC,
  ended_ms DESC,
  ordinal DESC,
  id
LIMIT 1;
