SELECT count(*) FROM race_events
WHERE session = ?1 AND car = ?2 AND kind = 'pit_stop' AND at_ms <= ?3 AND NOT outranked;
