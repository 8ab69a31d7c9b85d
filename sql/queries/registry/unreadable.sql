-- The schema files that could not be read, and why.
SELECT path, message
FROM files JOIN file_problems ON file_id = files.id
WHERE present AND folder = 'schemas' AND path LIKE '%.schema.json'
ORDER BY path;
