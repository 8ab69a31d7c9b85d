DELETE FROM race_events WHERE id = ?1;
