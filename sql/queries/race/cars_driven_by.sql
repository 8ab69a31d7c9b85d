SELECT DISTINCT car, driver FROM stints WHERE session = ?1 AND at_ms <= ?2;
