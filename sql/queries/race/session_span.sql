SELECT started_ms, ended_ms FROM race_sessions WHERE key = ?1;
