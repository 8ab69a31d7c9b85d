-- ?1 is a JSON array of rulebooks.
SELECT count(*) FROM clauses WHERE rulebook IN (SELECT value FROM json_each(?1));
