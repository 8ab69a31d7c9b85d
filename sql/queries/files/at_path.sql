SELECT * FROM files WHERE path = ?1 AND present = ?2
