DELETE FROM session_states WHERE take IS NULL AND at_ms BETWEEN ?1 AND ?2;
