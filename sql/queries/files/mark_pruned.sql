UPDATE files SET pruned_before_ms = max(coalesce(pruned_before_ms, 0), ?1)
WHERE folder IN ('chat', 'telemetry') AND read_bytes > 0
