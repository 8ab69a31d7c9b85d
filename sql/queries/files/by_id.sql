SELECT * FROM files WHERE id = ?1
