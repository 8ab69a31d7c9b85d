CREATE TABLE usage_counts (
  -- Exact counts of tool calls, kept only until their day is published.
  day TEXT NOT NULL,               -- YYYY-MM-DD, UTC
  tool TEXT NOT NULL,
  calls INTEGER NOT NULL,
  PRIMARY KEY (day, tool)
) WITHOUT ROWID;

CREATE TABLE usage_published (
  -- Each finished day's counts with noise added. Noise is drawn once, since repeated draws could
  -- be averaged away.
  day TEXT NOT NULL,               -- YYYY-MM-DD, UTC
  tool TEXT NOT NULL,
  calls INTEGER NOT NULL,          -- the count plus discrete Laplace noise, and at least 0
  epsilon REAL NOT NULL,           -- the privacy budget of that noise, for one call
  PRIMARY KEY (day, tool)
) WITHOUT ROWID;
