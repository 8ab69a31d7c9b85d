SELECT key, id, track, layout, type, track_m, cars, started_ms, ended_ms, appended_ms
FROM sessions WHERE id = ?1;
