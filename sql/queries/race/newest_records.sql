-- Publishers' records of subject ?1 from ?2 to ?3, newest first: those about car ?4, unless NULL.
SELECT at_ms, car_idx, record FROM publisher_records
WHERE subject = ?1 AND at_ms BETWEEN ?2 AND ?3 AND (?4 IS NULL OR car_idx = ?4)
ORDER BY at_ms DESC, ordinal DESC, hash DESC;
