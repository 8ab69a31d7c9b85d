-- The stops of car ?2 in session ?1 that had begun by ?3, in order.
SELECT sequence, id, session_id, kind, at_ms, session_s, lap, car, driver, other_car, other_driver,
  text, facts
FROM events
WHERE session = ?1 AND car = ?2 AND kind = 'pit_stop' AND at_ms <= ?3
ORDER BY at_ms;
