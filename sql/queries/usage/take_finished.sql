-- Takes out the exact counts of the days before ?1.
DELETE FROM usage_counts WHERE day < ?1
RETURNING day, tool, calls;
