SELECT DISTINCT rulebook FROM clauses ORDER BY rulebook;
