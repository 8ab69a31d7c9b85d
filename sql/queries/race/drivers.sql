-- Who was seen in car ?2 of session ?1 up to the time ?3, by the best source that saw the car.
SELECT driver FROM stints
WHERE session = ?1 AND car = ?2 AND at_ms <= ?3
  AND source = (SELECT min(source) FROM stints WHERE session = ?1 AND car = ?2 AND at_ms <= ?3)
ORDER BY at_ms, session_s;
