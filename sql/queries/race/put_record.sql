-- A record read again keeps its time, which may be that of its arrival.
INSERT INTO publisher_records (hash, at_ms, subject, ordinal, dated, car_idx, record)
VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
ON CONFLICT (hash) DO UPDATE SET record = ?7
RETURNING at_ms;
