DELETE FROM takes WHERE id = ?1;
