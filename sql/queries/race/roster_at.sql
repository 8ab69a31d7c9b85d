-- The roster of session ?1 from source ?2 at the time ?3, or else its first.
SELECT coalesce(
  (SELECT roster FROM rosters WHERE session = ?1 AND source = ?2 AND at_ms <= ?3
   ORDER BY at_ms DESC LIMIT 1),
  (SELECT roster FROM rosters WHERE session = ?1 AND source = ?2 ORDER BY at_ms LIMIT 1));
