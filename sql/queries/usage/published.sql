-- The days from ?1 on, newest first.
SELECT day, tool, calls, epsilon FROM usage_published
WHERE day >= ?1
ORDER BY day DESC, tool;
