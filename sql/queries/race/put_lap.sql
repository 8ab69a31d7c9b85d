INSERT OR REPLACE INTO race_laps (session, rank, take, car, lap, driver, time_s, ended_ms, position)
VALUES (?1, 2 * ?2 + NOT ?4, ?3, ?5, ?6, ?7, ?8, ?9, ?10);
