SELECT record FROM publisher_records
WHERE subject = ?1 AND at_ms BETWEEN ?2 AND ?3
ORDER BY at_ms, ordinal, hash LIMIT 1;
