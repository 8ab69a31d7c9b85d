-- Newest first.
SELECT key, id, track, layout, type, track_m, cars, started_ms, ended_ms, appended_ms
FROM sessions
ORDER BY ended_ms DESC, ordinal DESC, id;
