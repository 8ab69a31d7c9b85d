-- Sessions whose results are of an event that began at ?1, are of part ?2, and list ?3 as an entrant.
SELECT key, scope = 'results' FROM takes
JOIN race_sessions ON key = session
WHERE source = 0 AND first_ms = ?1 AND part = ?2
  AND EXISTS (SELECT 1 FROM race_results WHERE take = takes.id AND name = ?3);
