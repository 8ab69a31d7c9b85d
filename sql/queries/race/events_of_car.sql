-- As events_between, for those that name car ?4: the newest ?5.
SELECT sequence, id, session_id, kind, at_ms, session_s, lap, car, driver, other_car, other_driver,
  text, facts
FROM events
WHERE sequence IN (
  SELECT sequence FROM (
    SELECT sequence, at_ms FROM race_events INDEXED BY race_events_by_car
    WHERE session = ?1 AND car = ?4 AND at_ms BETWEEN ?2 AND ?3 AND NOT outranked
    UNION ALL
    SELECT sequence, at_ms FROM race_events INDEXED BY race_events_by_other_car
    WHERE session = ?1 AND other_car = ?4 AND at_ms BETWEEN ?2 AND ?3 AND NOT outranked)
  ORDER BY at_ms DESC LIMIT ?5)
ORDER BY at_ms DESC, session_s DESC, id DESC;
