UPDATE takes SET outdated = 1 WHERE file_id = ?1;
