SELECT path, line, message, found_at_ms
FROM file_problems JOIN files ON files.id = file_id
WHERE present
ORDER BY file_problems.id DESC
LIMIT ?1
