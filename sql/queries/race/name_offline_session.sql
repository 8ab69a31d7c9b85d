-- An offline session is named after its start, whichever of its files was read first.
UPDATE OR IGNORE race_sessions SET id = scope || '-' || part || '-' || started_ms
WHERE key = ?1 AND scope LIKE 'offline-%' AND dated AND id != scope || '-' || part || '-' || started_ms;
