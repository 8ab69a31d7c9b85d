INSERT INTO race_laps (session, rank, take, car, lap, driver, time_s, ended_ms, position)
VALUES (?1, 2 * ?2 + NOT ?4, ?3, ?5, ?6, ?7, ?8, ?9, ?10)
ON CONFLICT DO UPDATE SET (take, driver, time_s, ended_ms, position) = (?3, ?7, ?8, ?9, ?10)
-- Each take that begins during the next lap tells of one whose end it did not see.
-- The earliest keeps it.
WHERE ?4 OR take IS ?3 OR ?9 <= ended_ms;
