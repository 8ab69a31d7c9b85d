DELETE FROM schema_files WHERE file_id = ?1;
