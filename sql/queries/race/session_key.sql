SELECT key FROM race_sessions WHERE id = ?1;
