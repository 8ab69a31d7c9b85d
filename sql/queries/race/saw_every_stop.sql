-- Whether source ?2 watched session ?1 from its start up to ?3, but for holes too short to hide
-- a pit stop.
SELECT coalesce(max(from_start) AND sum(last_s - first_s) + 15 >= max(last_s) - min(first_s), 0)
FROM takes WHERE session = ?1 AND source = ?2 AND first_ms <= ?3;
