-- Settings of the writing connection.
PRAGMA page_size = 8192; -- of a new database
PRAGMA journal_mode = WAL;
-- A power cut may lose the last commits, but their cursors go with them, so they are read again.
PRAGMA synchronous = NORMAL;
PRAGMA foreign_keys = ON;
PRAGMA cache_size = -32768; -- KiB
-- The log shrinks to this size whenever it starts over, and to nothing on a clean stop. It is above
-- the length that a large load reaches, since shrinking and growing again would slow that.
PRAGMA journal_size_limit = 335544320;
