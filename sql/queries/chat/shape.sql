SELECT shape FROM chat WHERE stamp = ?1
