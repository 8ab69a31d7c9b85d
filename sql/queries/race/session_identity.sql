SELECT scope, part FROM race_sessions WHERE key = ?1;
