-- The total in the last incident of car ?2 in session ?1 up to ?3.
SELECT facts ->> 'total_points' FROM race_events
WHERE session = ?1 AND car = ?2 AND kind = 'incident' AND at_ms <= ?3
ORDER BY at_ms DESC, 1 DESC LIMIT 1;
