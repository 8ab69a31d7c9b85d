-- The first take of session ?1 from source ?2 to begin after the session time ?3.
SELECT * FROM takes WHERE session = ?1 AND source = ?2 AND first_s > ?3
ORDER BY first_s LIMIT 1;
