-- A file that is present and holds all of take ?1: its own, or else a copy.
SELECT files.id FROM takes JOIN files ON files.id = file_id
WHERE takes.id = ?1 AND present
UNION ALL
SELECT files.id FROM take_copies AS copy
JOIN takes ON (takes.id, takes.last_s) = (take, copy.last_s)
JOIN files ON files.id = copy.file_id
WHERE take = ?1 AND present;
