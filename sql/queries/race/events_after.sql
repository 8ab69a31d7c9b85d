-- The first ?2 events stored after the sequence number ?1.
SELECT sequence, id, session_id, kind, at_ms, session_s, lap, car, driver, other_car, other_driver,
  text, facts
FROM events WHERE sequence > ?1
ORDER BY sequence LIMIT ?2;
