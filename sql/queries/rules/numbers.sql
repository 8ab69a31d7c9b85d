SELECT clause FROM clauses WHERE rulebook = ?1 GROUP BY clause ORDER BY min(position);
