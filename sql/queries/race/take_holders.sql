-- The files that hold all of take ?1, and whether each is present: its own, then the copies.
SELECT files.id, present FROM takes JOIN files ON files.id = file_id
WHERE takes.id = ?1
UNION ALL
SELECT files.id, present FROM take_copies AS copy
JOIN takes ON (takes.id, takes.last_s) = (take, copy.last_s)
JOIN files ON files.id = copy.file_id
WHERE take = ?1;
