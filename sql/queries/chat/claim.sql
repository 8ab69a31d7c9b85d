UPDATE chat SET file_id = ?2 WHERE stamp = ?1
