SELECT session_s, cars FROM fields
WHERE session = ?1 AND source = ?2 AND session_s <= ?3
ORDER BY session_s DESC LIMIT 1;
