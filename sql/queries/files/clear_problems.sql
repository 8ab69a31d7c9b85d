DELETE FROM file_problems WHERE file_id = ?1
