INSERT OR REPLACE INTO rosters (session, source, take, at_ms, roster) VALUES (?1, ?2, ?3, ?4, ?5);
