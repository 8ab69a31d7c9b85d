INSERT INTO race_sessions (id, scope, part) VALUES (?1, ?2, ?3) RETURNING key;
