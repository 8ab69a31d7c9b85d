SELECT folder, count(*), sum(size_bytes), max(modified_ns) / 1000000
FROM files WHERE present GROUP BY folder
