-- The offline session of scope ?1 and part ?2 that a frame belongs to, which was made at ?3 and
-- whose SessionTime was 0 at ?4. Either a take has much the same zero, or the sim was paused, and
-- then the two overlap: a new session cannot begin before the old one has ended.
SELECT session FROM (
  SELECT session, last_ms, first_ms - first_s * 1000 AS zero_ms
  FROM race_sessions JOIN takes ON session = key
  WHERE scope = ?1 AND part = ?2 AND source IN (1, 3) AND takes.dated)
WHERE abs(zero_ms - ?4) <= 5000 OR (zero_ms < ?3 - 2000 AND last_ms > ?4 + 2000)
ORDER BY abs(zero_ms - ?4) LIMIT 1;
