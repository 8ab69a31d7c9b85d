-- Files that are gone and began with the same bytes: the likeliest to have been renamed first.
SELECT * FROM files
WHERE head_hash = ?1 AND folder = ?2 AND NOT present AND read_bytes <= ?3
ORDER BY inode = ?4 DESC, read_bytes DESC
LIMIT 32
