-- The newest from ?1 to ?2 whose session is still there.
SELECT at_ms, state FROM publisher_checkpoints
WHERE at_ms BETWEEN ?1 AND ?2 AND EXISTS (SELECT 1 FROM takes WHERE id = state ->> '$.take.id')
ORDER BY at_ms DESC LIMIT 1;
