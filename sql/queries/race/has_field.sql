SELECT EXISTS (SELECT 1 FROM fields WHERE session = ?1 AND source = ?2 AND session_s = ?3);
