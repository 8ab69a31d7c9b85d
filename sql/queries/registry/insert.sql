INSERT OR REPLACE INTO schema_files (file_id, name, version, declared_id, json)
VALUES (?1, ?2, ?3, ?4, ?5);
