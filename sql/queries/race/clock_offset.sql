-- From the session that a daemon last saw grow.
SELECT clock_offset_s FROM race_sessions
WHERE clock_offset_s IS NOT NULL
ORDER BY appended_ms DESC LIMIT 1;
