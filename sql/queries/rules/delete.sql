DELETE FROM clauses WHERE file_id = ?1;
