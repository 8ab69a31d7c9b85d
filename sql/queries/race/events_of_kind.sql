-- As events_between, for kind ?4.
SELECT sequence, id, session_id, kind, at_ms, session_s, lap, car, driver, other_car, other_driver,
  text, facts
FROM events
WHERE session = ?1 AND at_ms BETWEEN ?2 AND ?3 AND kind = ?4
ORDER BY at_ms DESC, session_s DESC, id DESC;
