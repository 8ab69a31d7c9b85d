-- The events that source ?1 told of from ?2 to ?3, in any session.
SELECT id FROM race_events WHERE source = ?1 AND at_ms BETWEEN ?2 AND ?3;
