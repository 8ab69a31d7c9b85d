INSERT OR REPLACE INTO stints (session, source, take, car, at_ms, session_s, driver, lap, relief)
VALUES (?1, ?2, ?3, ?4, ?5, coalesce(?6, -1), ?7, ?8, ?9);
