INSERT INTO usage_counts (day, tool, calls) VALUES (?1, ?2, ?3)
ON CONFLICT (day, tool) DO UPDATE SET calls = calls + ?3;
