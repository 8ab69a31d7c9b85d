DELETE FROM race_sessions WHERE ended_ms < ?1;
