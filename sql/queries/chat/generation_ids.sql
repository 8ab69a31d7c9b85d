SELECT id FROM chat WHERE generation = ?1
