-- The newest stretch of publishers' records in session ?1, cut off at the time ?2.
SELECT first_ms, min(last_ms, ?2) FROM takes
WHERE session = ?1 AND source = 2 AND first_ms <= ?2
ORDER BY first_ms DESC LIMIT 1;
