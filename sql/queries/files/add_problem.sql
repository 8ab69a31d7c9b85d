INSERT INTO file_problems (file_id, line, message, found_at_ms) VALUES (?1, ?2, ?3, ?4)
