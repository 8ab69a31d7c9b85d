DELETE FROM takes WHERE id = ?1 AND outdated;
