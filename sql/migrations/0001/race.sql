CREATE TABLE sources (
  -- Where race data comes from. Where two overlap, the lower rank wins.
  rank INTEGER PRIMARY KEY,
  name TEXT NOT NULL
);
INSERT INTO sources VALUES
  (0, 'results'), (1, 'frames'), (2, 'publisher'), (3, 'single_car'), (4, 'session_text'), (5, 'chat');

CREATE TABLE race_sessions (
  -- One practice, qualifying session or race. Query the view `sessions`.
  key INTEGER PRIMARY KEY AUTOINCREMENT,
  id TEXT NOT NULL UNIQUE,         -- derived from content
  scope TEXT NOT NULL,             -- the subsession; offline, a hash of track and driver; or 'publisher'
  part TEXT NOT NULL,              -- within the scope: practice, qualifying, heat1, race...
  -- The rest sums up the session's takes.
  ordinal INTEGER NOT NULL DEFAULT 0,      -- its place in the event's timetable
  track TEXT,
  layout TEXT,
  track_m REAL,
  type TEXT,                       -- in the source's own words
  cars INTEGER NOT NULL DEFAULT 0,
  started_ms INTEGER NOT NULL DEFAULT 0,   -- Unix time of the first data
  ended_ms INTEGER NOT NULL DEFAULT 0,     -- Unix time of the newest data
  best_source INTEGER,             -- a rank of `sources`; NULL while it has no takes
  whole_field INTEGER NOT NULL DEFAULT 0,  -- 0 if only single cars were recorded
  dated INTEGER NOT NULL DEFAULT 0,        -- 0 if its times are only a file's date
  appended_ms INTEGER,             -- when a running daemon last saw it grow, by the daemon's clock
  clock_offset_s REAL              -- its timestamps minus the daemon's clock, at that moment
);
CREATE INDEX race_sessions_by_scope ON race_sessions (scope, ended_ms);
CREATE INDEX race_sessions_by_end ON race_sessions (ended_ms);

CREATE VIEW sessions AS
  -- Session text alone does not always say which session is running, so that guess gives way to
  -- a recording of the same event made within ten minutes of it.
  SELECT
    id,
    track,
    type,
    strftime('%Y-%m-%dT%H:%M:%fZ', started_ms / 1000.0, 'unixepoch') AS started_at,
    strftime('%Y-%m-%dT%H:%M:%fZ', ended_ms / 1000.0, 'unixepoch') AS ended_at,
    cars, layout, track_m, key, started_ms, ended_ms, ordinal, whole_field, dated, appended_ms
  FROM race_sessions AS this
  WHERE best_source < 4 OR best_source = 4 AND NOT EXISTS (
    SELECT 1 FROM race_sessions AS other
    WHERE other.scope = this.scope AND other.best_source < 4
      AND other.ended_ms >= this.started_ms - 600000 AND other.started_ms <= this.ended_ms + 600000);

CREATE TABLE takes (
  -- An unbroken stretch of one session, from one source and one file. It owns the rows made from it.
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  session INTEGER NOT NULL REFERENCES race_sessions ON DELETE CASCADE,
  source INTEGER NOT NULL,         -- a rank of `sources`
  file_id INTEGER,                 -- NULL for publishers, whose records come from many files
  first_ms INTEGER NOT NULL,       -- Unix time
  last_ms INTEGER NOT NULL,
  first_s REAL NOT NULL,           -- the `session_s` of its first and last fields, or 0
  last_s REAL NOT NULL,
  dated INTEGER NOT NULL,          -- this and the rest: as in race_sessions, according to this take
  ordinal INTEGER NOT NULL,
  track TEXT,
  layout TEXT,
  track_m REAL,
  type TEXT,
  cars INTEGER NOT NULL,
  from_start INTEGER NOT NULL,     -- 1 if no car had finished a lap when it began
  saved_ms INTEGER,                -- the date of a results file, so that an amended one wins
  outdated INTEGER NOT NULL DEFAULT 0 -- 1 if the next file to be read through it is to make it again
);
CREATE INDEX takes_by_session ON takes (session, source, first_s);
CREATE INDEX takes_by_file ON takes (file_id);
CREATE INDEX takes_by_end ON takes (last_ms);

CREATE TABLE take_copies (
  -- Other files that hold all of a take, and so can stand in for its own.
  take INTEGER NOT NULL REFERENCES takes ON DELETE CASCADE,
  file_id INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
  last_s REAL NOT NULL,            -- where the take ended then
  PRIMARY KEY (take, file_id)
) WITHOUT ROWID;
CREATE INDEX take_copies_by_file ON take_copies (file_id);

CREATE TABLE take_states (
  -- The race engine at the end of a take, from which later frames go on.
  take INTEGER PRIMARY KEY REFERENCES takes ON DELETE CASCADE,
  state BLOB NOT NULL              -- a version byte, then postcard; another version starts afresh
);

CREATE TABLE rosters (
  -- Who is in which car, from each time that it changed.
  session INTEGER NOT NULL REFERENCES race_sessions ON DELETE CASCADE,
  source INTEGER NOT NULL,
  at_ms INTEGER NOT NULL,
  take INTEGER REFERENCES takes ON DELETE CASCADE, -- here and below, NULL for publishers
  roster TEXT NOT NULL,            -- JSON: entries[] (idx, car, name, team, class, class_id), bystanders[]
  UNIQUE (session, source, at_ms)
);
CREATE INDEX rosters_by_take ON rosters (take, at_ms);

CREATE TABLE stints (
  -- When a driver was first seen in a car. Each take lists its drivers anew.
  session INTEGER NOT NULL REFERENCES race_sessions ON DELETE CASCADE,
  car TEXT NOT NULL,               -- the car's number
  source INTEGER NOT NULL,
  at_ms INTEGER NOT NULL,
  session_s REAL NOT NULL,         -- the sim's SessionTime, or -1
  take INTEGER REFERENCES takes ON DELETE CASCADE,
  driver TEXT NOT NULL,
  lap INTEGER,
  relief INTEGER NOT NULL,         -- 1 if another driver before this one means a driver change
  PRIMARY KEY (session, car, source, at_ms, session_s)
) WITHOUT ROWID;
CREATE INDEX stints_by_take ON stints (take, at_ms);

CREATE TABLE fields (
  -- Every car about once a second, and at the newest frame.
  session INTEGER NOT NULL REFERENCES race_sessions ON DELETE CASCADE,
  source INTEGER NOT NULL,
  session_s REAL NOT NULL,         -- the sim's SessionTime; for session text, a hash of it
  at_ms INTEGER NOT NULL,
  take INTEGER NOT NULL REFERENCES takes ON DELETE CASCADE,
  official INTEGER NOT NULL,       -- 1 if the order is the sim's scoring, 0 if it is that on track
  phase INTEGER,                   -- the sim's SessionState
  flag_bits INTEGER,               -- the sim's SessionFlags
  time_remaining_s REAL,           -- NULL if unlimited or unknown
  laps_remaining INTEGER,
  pits_open INTEGER,
  pace_mode INTEGER,               -- the sim's PaceMode
  air_temp_c REAL,
  track_temp_c REAL,
  air_pressure_pa REAL,
  air_density_kg_m3 REAL,
  fog_pct REAL,
  precip_pct REAL,
  cars BLOB NOT NULL               -- a version byte, then 29 bytes a car: see docs/telemetry.md
);
CREATE UNIQUE INDEX fields_by_session_time ON fields (session, source, session_s);
CREATE INDEX fields_by_time ON fields (session, source, at_ms, session_s);
CREATE INDEX fields_by_take ON fields (take);

CREATE TABLE session_states (
  -- Each change of flags, phase, pace mode or pit lane.
  session INTEGER NOT NULL REFERENCES race_sessions ON DELETE CASCADE,
  at_ms INTEGER NOT NULL,
  source INTEGER NOT NULL,
  sequence REAL NOT NULL,          -- orders changes that share a time
  take INTEGER REFERENCES takes ON DELETE CASCADE,
  state TEXT NOT NULL,             -- JSON, as get_session_history gives it
  PRIMARY KEY (session, at_ms, source, sequence)
) WITHOUT ROWID;
CREATE INDEX session_states_by_take ON session_states (take, at_ms);

CREATE TABLE race_laps (
  -- Each lap according to each source, timed or not. Query the view `laps`.
  session INTEGER NOT NULL REFERENCES race_sessions ON DELETE CASCADE,
  car TEXT NOT NULL,
  lap INTEGER NOT NULL,            -- the sim's number while it was being driven
  rank INTEGER NOT NULL,           -- twice the source, plus 1 if the lap's end was not seen
  take INTEGER REFERENCES takes ON DELETE CASCADE,
  driver TEXT NOT NULL,
  time_s REAL,                     -- NULL if the sim gave it no time
  ended_ms INTEGER NOT NULL,       -- if the end was not seen, when the lap was first known
  position INTEGER,                -- overall, at the line, in a race
  PRIMARY KEY (session, car, lap, rank)
) WITHOUT ROWID;
CREATE INDEX race_laps_by_take ON race_laps (take, ended_ms);

CREATE VIEW laps AS
  -- Timed laps, each from the best source that has it. If a lap's end was not seen, ended_at is
  -- only when the lap was first known.
  SELECT
    race_sessions.id AS session_id,
    car, driver, lap, time_s, position,
    strftime('%Y-%m-%dT%H:%M:%fZ', this.ended_ms / 1000.0, 'unixepoch') AS ended_at
  FROM race_laps AS this JOIN race_sessions ON key = session
  WHERE time_s IS NOT NULL AND NOT EXISTS (
    SELECT 1 FROM race_laps AS better
    WHERE (better.session, better.car, better.lap) = (this.session, this.car, this.lap)
      AND better.rank < this.rank AND better.time_s IS NOT NULL);

CREATE TABLE race_results (
  -- The lines of the fullest, then newest, download of each session's results. Query the view `results`.
  take INTEGER NOT NULL REFERENCES takes ON DELETE CASCADE,
  position INTEGER NOT NULL,       -- from 1, as are the next two
  class_position INTEGER,
  start_position INTEGER,
  car TEXT NOT NULL,
  name TEXT NOT NULL,              -- the driver, or in a team event the team
  team TEXT,
  class TEXT,
  drivers TEXT NOT NULL,           -- JSON: names
  laps_complete INTEGER,
  laps_led INTEGER,
  gap_s REAL,                      -- to the winner; NULL for a lapped car
  best_lap_s REAL,
  incident_points INTEGER,
  reason_out TEXT,                 -- Running, Disconnected, Disqualified...
  PRIMARY KEY (take, position)
) WITHOUT ROWID;

CREATE VIEW results AS
  -- Official results.
  SELECT
    race_sessions.id AS session_id,
    position, class_position, start_position, car, name, team, class, drivers,
    laps_complete, laps_led, gap_s, best_lap_s, incident_points, reason_out
  FROM race_sessions
  JOIN takes ON session = key AND source = 0
  JOIN race_results ON take = takes.id;

CREATE TABLE race_events (
  -- What happened, according to each source. Query the view `events`.
  sequence INTEGER PRIMARY KEY AUTOINCREMENT, -- the order in which they were first stored
  id TEXT NOT NULL UNIQUE,         -- derived from content
  session INTEGER NOT NULL REFERENCES race_sessions ON DELETE CASCADE,
  source INTEGER NOT NULL,
  take INTEGER REFERENCES takes ON DELETE CASCADE,
  outranked INTEGER NOT NULL DEFAULT 0, -- 1 if a better source tells of the same thing or time
  at_ms INTEGER NOT NULL,          -- Unix time at which it began
  session_s REAL,                  -- the sim's SessionTime
  kind TEXT NOT NULL,
  lap INTEGER,
  car TEXT,                        -- the car that it is about
  driver TEXT,
  other_car TEXT,                  -- the car passed, or the one close by
  other_driver TEXT,
  text TEXT NOT NULL,
  folded TEXT,                     -- the text as it is indexed, where that differs
  facts TEXT NOT NULL              -- JSON: what was measured, with units in the names
);
CREATE INDEX race_events_by_time ON race_events (session, at_ms);
CREATE INDEX race_events_by_kind ON race_events (session, kind, at_ms);
CREATE INDEX race_events_by_car ON race_events (session, car, kind, at_ms, outranked);
CREATE INDEX race_events_by_other_car ON race_events (session, other_car, at_ms)
  WHERE other_car IS NOT NULL;
CREATE INDEX race_events_by_source ON race_events (source, at_ms);
CREATE INDEX race_events_by_take ON race_events (take);

CREATE VIEW events AS
  -- What happened, each thing once.
  SELECT
    race_events.id,
    race_sessions.id AS session_id,
    strftime('%Y-%m-%dT%H:%M:%fZ', at_ms / 1000.0, 'unixepoch') AS at,
    kind, text, lap, car, driver, other_car, other_driver,
    facts,                         -- JSON: what was measured, with units in the names
    sequence, session, at_ms, session_s
  FROM race_events JOIN race_sessions ON key = session
  WHERE NOT outranked;

CREATE VIEW pit_stops AS
  -- Each visit to the pit lane that a car drove into.
  SELECT
    session_id,
    car,
    at AS entered_at,
    facts ->> 'lane_s' AS lane_s,  -- NULL until the car is seen to leave
    facts ->> 'stationary_s' AS stationary_s,
    lap, driver
  FROM events WHERE kind = 'pit_stop';

CREATE VIEW events_indexed AS
  -- The content of events_fts.
  SELECT
    sequence,
    race_events.id,
    race_sessions.id AS session_id,
    strftime('%Y-%m-%dT%H:%M:%fZ', at_ms / 1000.0, 'unixepoch') AS at,
    kind,
    coalesce(folded, text) AS text
  FROM race_events JOIN race_sessions ON key = session
  WHERE NOT outranked;

CREATE VIRTUAL TABLE events_fts USING fts5 (
  id UNINDEXED, session_id UNINDEXED, at UNINDEXED, kind, text,
  content = events_indexed, content_rowid = sequence,
  tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* Co Mc Mn So'"
);

CREATE TRIGGER race_events_inserted AFTER INSERT ON race_events WHEN NOT new.outranked BEGIN
  INSERT INTO events_fts (rowid, kind, text)
  VALUES (new.sequence, new.kind, coalesce(new.folded, new.text));
END;
CREATE TRIGGER race_events_deleted AFTER DELETE ON race_events WHEN NOT old.outranked BEGIN
  INSERT INTO events_fts (events_fts, rowid, kind, text)
  VALUES ('delete', old.sequence, old.kind, coalesce(old.folded, old.text));
END;
CREATE TRIGGER race_events_updated AFTER UPDATE ON race_events
WHEN (old.text, old.folded, old.outranked) IS NOT (new.text, new.folded, new.outranked) BEGIN
  INSERT INTO events_fts (events_fts, rowid, kind, text)
  SELECT 'delete', old.sequence, old.kind, coalesce(old.folded, old.text) WHERE NOT old.outranked;
  INSERT INTO events_fts (rowid, kind, text)
  SELECT new.sequence, new.kind, coalesce(new.folded, new.text) WHERE NOT new.outranked;
END;

CREATE TABLE session_texts (
  -- The sim's session text each time its line-up changed, for frames in files that have none.
  at_ms INTEGER NOT NULL,
  lineup_hash INTEGER NOT NULL,    -- XXH3 of all but the results
  info TEXT NOT NULL,              -- JSON: the parts that racelog uses
  UNIQUE (at_ms, lineup_hash)
);

CREATE TABLE file_texts (
  -- The newest session text before each file's cursor.
  file_id INTEGER PRIMARY KEY REFERENCES files ON DELETE CASCADE,
  info TEXT NOT NULL               -- as in session_texts
);

CREATE TABLE text_borrowers (
  -- Files whose frames rely on session_texts. A text that turns up later has them read again.
  file_id INTEGER PRIMARY KEY REFERENCES files ON DELETE CASCADE,
  first_ms INTEGER NOT NULL,       -- the times of the texts that would matter
  last_ms INTEGER NOT NULL
);

CREATE TABLE publisher_records (
  -- The iracing.* records. They name no session, and are joined to one by time.
  hash INTEGER NOT NULL UNIQUE,    -- XXH3 of what makes the record itself
  at_ms INTEGER NOT NULL,
  subject INTEGER NOT NULL,        -- 0 session_state, 1 session, 2 telemetry, 3 pit, 4 standings,
                                   -- 5 lap_timing, 6 incident, 7 track_conditions, 8 stint
  ordinal INTEGER NOT NULL,        -- among its file's records of that subject and time
  dated INTEGER NOT NULL,          -- 0 if the time is only its file's date
  car_idx INTEGER,                 -- for subjects about one car
  record TEXT NOT NULL             -- JSON: {subject: data}
);
CREATE INDEX publisher_records_by_time ON publisher_records (at_ms, subject, ordinal, hash);
CREATE INDEX publisher_records_by_subject ON publisher_records (subject, at_ms, ordinal, hash);

CREATE TABLE publisher_backlog (
  -- Times whose sessions, laps and events are worked out anew once the file has been read.
  file_id INTEGER PRIMARY KEY,
  first_ms INTEGER NOT NULL,
  last_ms INTEGER NOT NULL
);

CREATE TABLE publisher_checkpoints (
  -- Recent states of that work, so that a record that comes a little late costs little.
  at_ms INTEGER PRIMARY KEY,       -- every record up to this time is in it
  state TEXT NOT NULL              -- JSON; one that cannot be read is passed over
);
