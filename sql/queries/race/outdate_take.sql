UPDATE takes SET outdated = 1 WHERE id = ?1;
