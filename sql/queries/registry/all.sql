SELECT name, version, declared_id, json, path
FROM schema_files JOIN files ON files.id = file_id
ORDER BY path;
