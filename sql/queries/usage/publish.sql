-- A day that is published stays as it is, even if the clock is set back into it.
INSERT OR IGNORE INTO usage_published (day, tool, calls, epsilon) VALUES (?1, ?2, ?3, ?4);
