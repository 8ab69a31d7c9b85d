-- Problems with the file as a whole stand only until its next turn.
DELETE FROM file_problems WHERE file_id = ?1 AND line IS NULL RETURNING message
