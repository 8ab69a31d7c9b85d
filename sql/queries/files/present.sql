SELECT * FROM files WHERE present ORDER BY modified_ns, path
