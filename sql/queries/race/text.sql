SELECT info FROM session_texts WHERE at_ms = ?1 AND lineup_hash = ?2;
