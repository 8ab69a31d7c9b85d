-- The take of session ?1 from source ?2: that of file ?3, unless it is NULL.
SELECT * FROM takes WHERE session = ?1 AND source = ?2 AND (?3 IS NULL OR file_id = ?3);
