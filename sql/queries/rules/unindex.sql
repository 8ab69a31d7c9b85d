-- Takes the clauses of file ?1 out of the index. It must run while their rows are still there.
DELETE FROM clauses_fts WHERE rowid IN (SELECT key FROM clauses WHERE file_id = ?1);
