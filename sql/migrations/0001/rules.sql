CREATE TABLE clauses (
  -- The citable parts of the rulebooks. They mirror the rules folder: they go with their file.
  key INTEGER PRIMARY KEY,         -- the rowid in clauses_fts
  id TEXT NOT NULL,                -- derived from rulebook, clause and text
  rulebook TEXT NOT NULL,          -- the file's path in the rules folder, without its extension
  clause TEXT NOT NULL,            -- the book's own number (5.2.15, 10.d), else the heading
  title TEXT NOT NULL,             -- its own, else that of the nearest heading; may be empty
  headings TEXT NOT NULL,          -- the headings above it, outermost first, one a line
  text TEXT NOT NULL,              -- a paragraph, list item or table row a line; cells part at " | "
  page INTEGER,                    -- where it begins, from 1; NULL in a format without pages
  position INTEGER NOT NULL,       -- its place in the book, from 0
  file_id INTEGER NOT NULL REFERENCES files,
  folded_title TEXT,               -- these three hold the text as indexed, where that differs
  folded_headings TEXT,
  folded_text TEXT
);
CREATE INDEX clauses_by_number ON clauses (rulebook, clause);
CREATE INDEX clauses_by_file ON clauses (file_id, position);

CREATE VIEW clauses_folded AS
  -- What clauses_fts indexes.
  SELECT
    key, id, rulebook, clause,
    coalesce(folded_title, title) AS title,
    coalesce(folded_headings, headings) AS headings,
    coalesce(folded_text, text) AS text
  FROM clauses;

CREATE VIRTUAL TABLE clauses_fts USING fts5 (
  -- Full-text index of clauses. Its text is folded; join clauses on id for the original.
  id UNINDEXED, rulebook UNINDEXED, clause, title, headings, text,
  content = clauses_folded, content_rowid = key,
  tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* Co Mc Mn So'"
);

CREATE TABLE vocabularies (
  -- A league's additions to the racing vocabulary, from the rules folder.
  file_id INTEGER PRIMARY KEY REFERENCES files,
  toml TEXT NOT NULL               -- the file's text, checked when it was read
);
