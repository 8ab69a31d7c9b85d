INSERT INTO text_borrowers (file_id, first_ms, last_ms) VALUES (?1, ?2, ?3)
ON CONFLICT DO UPDATE SET first_ms = min(first_ms, ?2), last_ms = max(last_ms, ?3);
