DELETE FROM race_laps WHERE take IS NULL AND ended_ms BETWEEN ?1 AND ?2;
