DELETE FROM takes WHERE source = 2 AND last_ms >= ?1 AND first_ms BETWEEN ?1 AND ?2 RETURNING session;
