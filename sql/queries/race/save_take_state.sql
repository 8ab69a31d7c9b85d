INSERT INTO take_states (take, state) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET state = ?2;
