CREATE TABLE schema_files (
  -- The JSON Schemas in the schemas folder. They mirror it: a row goes with its file.
  file_id INTEGER PRIMARY KEY REFERENCES files,
  name TEXT NOT NULL,              -- the file's name without .schema.json
  version TEXT NOT NULL,           -- its `version`, else the version in its `$id`, else empty
  declared_id TEXT,                -- its `$id`
  json TEXT NOT NULL               -- the file's text, which parses but may be no valid schema
);
