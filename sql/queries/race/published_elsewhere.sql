-- Whether publishers' records from ?2 to ?3 are in any session but ?1.
SELECT EXISTS (
  SELECT 1 FROM takes WHERE source = 2 AND session != ?1 AND last_ms >= ?2 AND first_ms <= ?3);
