-- The laps of car ?2 in session ?1 that had ended by ?3, with the best telling of each first.
SELECT lap, driver, time_s, ended_ms, rank % 2 = 0, position FROM race_laps
WHERE session = ?1 AND car = ?2 AND ended_ms <= ?3
ORDER BY lap, time_s IS NULL, rank;
