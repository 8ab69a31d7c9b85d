INSERT INTO files (folder, path, parser_version, pruned_before_ms) VALUES (?1, ?2, ?3, ?4)
RETURNING *
