-- The best ?3 matches of the FTS5 query ?1 in the rulebooks ?2, a JSON array. These are only
-- candidates: src/search/rules ranks them.
SELECT c.id, c.rulebook, c.clause, c.title, c.headings, c.text, c.page, c.position, c.file_id
FROM clauses_fts CROSS JOIN clauses AS c ON c.key = clauses_fts.rowid
WHERE clauses_fts MATCH ?1 AND c.rulebook IN (SELECT value FROM json_each(?2))
ORDER BY clauses_fts.rank, c.rulebook, c.position, c.id
LIMIT ?3;
