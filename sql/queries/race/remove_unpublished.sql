DELETE FROM race_sessions WHERE key = ?1 AND scope = 'publisher' AND best_source IS NULL;
