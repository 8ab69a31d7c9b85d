-- The stint of car ?3 in session ?1 from source ?2 that began at (?4, ?5), between its neighbours.
SELECT take, at_ms, nullif(session_s, -1), driver, lap, relief FROM (
  SELECT * FROM (
    SELECT * FROM stints
    WHERE (session, source, car) = (?1, ?2, ?3) AND (at_ms, session_s) < (?4, coalesce(?5, -1))
    ORDER BY at_ms DESC, session_s DESC LIMIT 1)
  UNION ALL
  SELECT * FROM (
    SELECT * FROM stints
    WHERE (session, source, car) = (?1, ?2, ?3) AND (at_ms, session_s) >= (?4, coalesce(?5, -1))
    ORDER BY at_ms, session_s LIMIT 2))
ORDER BY at_ms, session_s;
