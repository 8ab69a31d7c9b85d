INSERT OR REPLACE INTO session_states (session, source, take, at_ms, sequence, state)
VALUES (?1, ?2, ?3, ?4, ?5, ?6);
