-- What publishers' records from ?1 to ?2 could join: for each session, its recordings and its
-- results. A session began when the sim's SessionTime was 0, which may be long before its recording.
SELECT
  sessions.id,
  min(source),
  min(first_ms - iif(source IN (1, 3), CAST(first_s * 1000 AS INTEGER), 0)) AS began_ms,
  min(first_ms),
  max(last_ms) AS until_ms
FROM takes JOIN sessions ON key = session
WHERE source != 2 AND takes.dated AND session IN (SELECT session FROM takes WHERE last_ms >= ?1)
GROUP BY session, source = 0
HAVING began_ms <= ?2 AND until_ms >= ?1
ORDER BY sessions.ordinal DESC, sessions.id;
