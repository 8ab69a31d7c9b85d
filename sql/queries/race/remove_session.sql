DELETE FROM race_sessions WHERE key = ?1;
