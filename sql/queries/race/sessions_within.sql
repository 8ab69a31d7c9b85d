-- The sessions that have any time from ?1 to ?2.
SELECT key, id, track, layout, type, track_m, cars, started_ms, ended_ms, appended_ms
FROM sessions
WHERE ended_ms >= ?1 AND started_ms <= ?2;
