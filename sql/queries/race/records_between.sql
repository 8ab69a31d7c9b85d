SELECT at_ms, dated, ordinal, record FROM publisher_records
WHERE at_ms BETWEEN ?1 AND ?2
ORDER BY at_ms, subject, ordinal, hash;
