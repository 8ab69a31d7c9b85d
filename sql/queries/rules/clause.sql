-- Where two files share a name (code.md and code.pdf), only file ?3 answers; without it, the first
-- by path.
SELECT c.id, rulebook, clause, title, headings, text, page, position, file_id
FROM clauses AS c JOIN files ON files.id = file_id
WHERE rulebook = ?1 AND clause = ?2 AND file_id = coalesce(?3, file_id)
ORDER BY files.path
LIMIT 1;
