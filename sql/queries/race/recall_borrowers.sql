-- The files that a text of the time ?1 would have mattered to, by at least ?2 ms.
DELETE FROM text_borrowers WHERE ?1 BETWEEN first_ms AND last_ms - ?2 RETURNING file_id;
