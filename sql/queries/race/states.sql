-- Changes of state in session ?1 up to the time ?2, newest first, each from the best source then.
SELECT at_ms, state FROM session_states AS this
WHERE session = ?1 AND at_ms <= ?2 AND NOT EXISTS (
  SELECT 1 FROM takes
  WHERE takes.session = ?1 AND takes.source BETWEEN 1 AND this.source - 1
    AND this.at_ms BETWEEN first_ms AND last_ms
    AND EXISTS (SELECT 1 FROM session_states WHERE session = ?1 AND source = takes.source))
ORDER BY at_ms DESC, source DESC, sequence DESC;
