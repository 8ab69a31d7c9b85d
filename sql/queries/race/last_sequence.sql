SELECT coalesce(max(sequence), 0) FROM race_events;
