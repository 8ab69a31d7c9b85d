-- Indexes the clauses of file ?1 from position ?2 on. A trigger would flush on every row.
INSERT INTO clauses_fts (rowid, clause, title, headings, text)
SELECT key, clause, title, headings, text
FROM clauses_folded
WHERE key IN (SELECT key FROM clauses WHERE file_id = ?1 AND position >= ?2)
ORDER BY key;
