UPDATE files SET path = ?2, present = ?3 WHERE id = ?1
