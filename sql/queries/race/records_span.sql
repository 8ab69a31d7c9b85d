-- The times of the first and last records from ?1 to ?2.
SELECT
  (SELECT min(at_ms) FROM publisher_records WHERE at_ms BETWEEN ?1 AND ?2),
  (SELECT max(at_ms) FROM publisher_records WHERE at_ms BETWEEN ?1 AND ?2);
