UPDATE race_sessions SET appended_ms = ?2, clock_offset_s = coalesce(?3, clock_offset_s)
WHERE key = ?1;
