DELETE FROM chat WHERE stamp = ?1
