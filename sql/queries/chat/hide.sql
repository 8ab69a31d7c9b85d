UPDATE chat SET removed = 1 WHERE stamp = ?1
