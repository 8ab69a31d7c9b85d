-- A session that was still running at ?1 keeps all that it is made from.
DELETE FROM publisher_checkpoints
WHERE at_ms < (SELECT min(?1, coalesce(min(started_ms), ?1)) FROM race_sessions);
