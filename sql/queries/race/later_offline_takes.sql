-- The takes of other offline sessions that turn out to be part of session ?1, now that it is known
-- to have run until ?2: they were recorded later, but their clocks began before then.
SELECT takes.* FROM race_sessions AS this
JOIN race_sessions AS other USING (scope, part)
JOIN takes ON session = other.key
WHERE this.key = ?1 AND other.key != ?1 AND this.scope LIKE 'offline-%'
  AND source IN (1, 3) AND takes.dated
  AND first_ms > ?2 AND first_ms - first_s * 1000 < ?2 - 2000
ORDER BY first_ms;
