-- Every take that reading file ?1 will make again.
DELETE FROM takes
WHERE file_id = ?1 OR id IN (
  SELECT take FROM take_copies JOIN takes AS copied ON copied.id = take
  WHERE take_copies.file_id = ?1 AND take_copies.last_s = copied.last_s)
RETURNING session;
