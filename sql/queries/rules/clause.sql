-- Where two files share a name (code.md and code.pdf), the one read last answers.
SELECT id, rulebook, clause, title, headings, text, page, position, file_id
FROM clauses
WHERE rulebook = ?1 AND clause = ?2
ORDER BY file_id DESC
LIMIT 1;
