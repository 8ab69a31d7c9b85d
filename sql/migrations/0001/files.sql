CREATE TABLE files (
  -- One row for each file's content. The row follows a rename; other content at the same path
  -- gets a new row. It commits together with the rows read from the file.
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  folder TEXT NOT NULL,            -- telemetry, chat, rules or schemas
  path TEXT NOT NULL,              -- absolute; where it was last seen
  present INTEGER NOT NULL DEFAULT 1, -- 0 once gone; kept, in case it turns up under another name
  size_bytes INTEGER NOT NULL DEFAULT 0,  -- these three tell a scan whether to look closer
  modified_ns INTEGER NOT NULL DEFAULT 0,
  inode INTEGER NOT NULL DEFAULT 0,
  caught_up INTEGER NOT NULL DEFAULT 0,   -- 1 when all that can be read at that size has been
  read_bytes INTEGER NOT NULL DEFAULT 0,  -- the cursor
  read_lines INTEGER NOT NULL DEFAULT 0,  -- line breaks before the cursor
  encoding TEXT,                   -- a resumed tail has no BOM to tell it by
  format TEXT,                     -- NULL until known
  reader_state TEXT,               -- JSON: what the format's reader needs in order to resume
  parser_version INTEGER NOT NULL DEFAULT 0, -- of the code that began reading it
  head_hash INTEGER NOT NULL DEFAULT 0,   -- XXH3 of the first 64 bytes before the cursor
  edges_hash INTEGER NOT NULL DEFAULT 0,  -- XXH3 of the first and last 16 KiB before the cursor
  blocks_hash INTEGER NOT NULL DEFAULT 0, -- XXH3 chained over each whole 16 KiB of those, to 32 MiB
  waits_for INTEGER REFERENCES files ON DELETE SET NULL, -- a file to finish before this one
  pruned_before_ms INTEGER         -- its records before this time were pruned, and stay out
);
CREATE UNIQUE INDEX files_by_path ON files (path, present);
CREATE INDEX files_by_head ON files (head_hash);
CREATE INDEX files_waiting ON files (waits_for) WHERE waits_for IS NOT NULL;

CREATE TABLE file_problems (
  -- What could not be read. Query the view `problems`.
  id INTEGER PRIMARY KEY,
  file_id INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
  line INTEGER,                    -- from 1; NULL for the file as a whole
  message TEXT NOT NULL,
  found_at_ms INTEGER NOT NULL     -- Unix time
);
CREATE INDEX file_problems_by_file ON file_problems (file_id, line);

CREATE VIEW problems AS
  -- The records and files that could not be read. A row goes when its file is fixed or removed.
  SELECT
    files.path,
    file_problems.line,            -- from 1; NULL for the file as a whole
    file_problems.message,
    strftime('%Y-%m-%dT%H:%M:%fZ', found_at_ms / 1000.0, 'unixepoch') AS found_at
  FROM file_problems JOIN files ON files.id = file_id
  WHERE files.present;
