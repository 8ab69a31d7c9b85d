-- The last take of session ?1 from source ?2 to begin by the session time ?3.
SELECT * FROM takes WHERE session = ?1 AND source = ?2 AND first_s <= ?3
ORDER BY first_s DESC LIMIT 1;
