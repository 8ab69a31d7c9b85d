DELETE FROM publisher_backlog WHERE file_id = ?1 RETURNING first_ms, last_ms;
