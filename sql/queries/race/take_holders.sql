-- The files that held all of take ?1: its own, then the copies.
SELECT files.id FROM takes JOIN files ON files.id = file_id WHERE takes.id = ?1
UNION ALL
SELECT copy.file_id FROM take_copies AS copy
JOIN takes ON (takes.id, takes.last_s) = (take, copy.last_s)
WHERE take = ?1;
