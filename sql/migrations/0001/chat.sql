CREATE TABLE chat (
  -- Every chat message, in time order. Query the view `chat_messages`.
  stamp INTEGER PRIMARY KEY,       -- Unix milliseconds * 4096, plus its place in that millisecond
  id TEXT NOT NULL,                -- the platform's, else derived from the content; unique
  generation INTEGER NOT NULL,     -- see chat_generations
  speaker_id INTEGER NOT NULL,     -- chat_speakers
  channel_id INTEGER NOT NULL,     -- chat_channels
  file_id INTEGER NOT NULL,        -- the last file that gave this text; its row may be gone
  removed INTEGER NOT NULL,        -- 1 if a moderator deleted it or banned its author
  shape INTEGER NOT NULL,          -- class of (length, most repeats of a word); 0 can score best
  tokens INTEGER NOT NULL,         -- its length, as FTS5 counts it
  edited_at_ms INTEGER,            -- Unix time of the version kept, if later than the message's
  message TEXT NOT NULL,           -- as it was written
  folded TEXT                      -- as it is indexed, where that differs
);
CREATE UNIQUE INDEX chat_by_id ON chat (generation, id);

CREATE TABLE chat_keys (
  -- The rowids of chat_messages_fts: one for each message that is not removed. They put the
  -- messages that can score best first, and the newest first among those.
  key INTEGER PRIMARY KEY          -- shape << 54 | (2^54 - 1 - stamp)
);

CREATE TABLE chat_by_speaker (
  -- The messages that are not removed. Like chat_keys, it is a table rather than an index so that
  -- a batch can enter it in order.
  speaker_id INTEGER NOT NULL,     -- chat_speakers
  stamp INTEGER NOT NULL,          -- chat
  PRIMARY KEY (speaker_id, stamp)
) WITHOUT ROWID;

CREATE TABLE chat_by_channel (
  -- The same, by channel.
  channel_id INTEGER NOT NULL,     -- chat_channels
  stamp INTEGER NOT NULL,          -- chat
  PRIMARY KEY (channel_id, stamp)
) WITHOUT ROWID;

CREATE TABLE chat_generations (
  -- Ids are random, so one index over millions of them would rewrite a page for each new message.
  -- They are indexed in runs, by order of arrival, and only the last run is written to.
  id INTEGER PRIMARY KEY,
  messages INTEGER NOT NULL,       -- how many have been added to it
  id_filter BLOB                   -- once full, a Bloom filter of its ids: 65,536 little-endian
                                   -- 64-bit words; an id's XXH3-128 picks four bits in two of them
);
INSERT INTO chat_generations (id, messages) VALUES (0, 0);

-- Tells the planner that generations are few, so that `id = ?` looks in each one's index.
ANALYZE sqlite_schema;
INSERT INTO sqlite_stat1 VALUES ('chat', 'chat_by_id', '1000000 250000 1');
ANALYZE sqlite_schema;

CREATE TABLE chat_channels (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL,
  name_key TEXT NOT NULL UNIQUE    -- in lower case, without a leading # or @
);

CREATE TABLE chat_speakers (
  -- An author, under one name, in one channel.
  id INTEGER PRIMARY KEY,
  channel_id INTEGER NOT NULL,     -- chat_channels
  username TEXT NOT NULL,          -- as shown
  name_key TEXT NOT NULL,          -- in lower case, without a leading # or @
  login_key TEXT,                  -- the same of the account's name, where it differs
  author_id TEXT                   -- the platform's
);
CREATE INDEX chat_speakers_by_name ON chat_speakers (name_key, channel_id);
CREATE INDEX chat_speakers_by_login ON chat_speakers (login_key) WHERE login_key IS NOT NULL;
CREATE INDEX chat_speakers_by_author ON chat_speakers (author_id) WHERE author_id IS NOT NULL;

CREATE TABLE chat_deletions (
  -- Kept, since a deletion can be read before its message.
  id TEXT PRIMARY KEY              -- of the message
) WITHOUT ROWID;

CREATE TABLE chat_bans (
  -- Each author's last ban in a channel, which hides what they said there until then.
  channel_id INTEGER NOT NULL,     -- chat_channels
  kind TEXT NOT NULL,              -- how `author` names them: 'id' or 'name'
  author TEXT NOT NULL,            -- a speaker's author_id, or their name_key or login_key
  at_ms INTEGER NOT NULL,          -- Unix time
  PRIMARY KEY (channel_id, kind, author)
) WITHOUT ROWID;

CREATE TABLE chat_files (
  -- What ingest remembers of each chat file.
  file_id INTEGER PRIMARY KEY REFERENCES files ON DELETE CASCADE,
  first_ms INTEGER NOT NULL,       -- Unix times between which its messages lie
  last_ms INTEGER NOT NULL,
  provisional_id TEXT              -- the message from a last row that may be half written
);

CREATE TABLE chat_repeats (
  -- How often a file has had each message without an id. A repeat within a file is a new
  -- message; the same in another file is the same message.
  file_id INTEGER NOT NULL,
  at_ms INTEGER NOT NULL,          -- Unix time
  hash INTEGER NOT NULL,           -- XXH3 of the time, author and text
  count INTEGER NOT NULL,
  PRIMARY KEY (file_id, at_ms, hash)
) WITHOUT ROWID;

CREATE VIEW chat_messages AS
  -- Chat from every source. Answers leave out the rows that are `removed`.
  SELECT
    chat.id,
    chat_speakers.username,
    chat.message,
    chat_channels.name AS channel,
    strftime('%Y-%m-%dT%H:%M:%fZ', (stamp >> 12) / 1000.0, 'unixepoch') AS ts_iso,
    date((stamp >> 12) / 1000, 'unixepoch') AS day, -- UTC
    chat.removed,
    (stamp >> 12) / 1000.0 AS epoch,
    chat.stamp                     -- the quick way to order by time, or to pick a range of it
  FROM chat
  LEFT JOIN chat_speakers ON chat_speakers.id = chat.speaker_id
  LEFT JOIN chat_channels ON chat_channels.id = chat.channel_id;

CREATE VIEW chat_indexed AS
  -- The content of chat_messages_fts.
  SELECT key, coalesce(folded, message) AS message, id
  FROM chat_keys CROSS JOIN chat ON stamp = 0x3fffffffffffff - (key & 0x3fffffffffffff);

CREATE VIRTUAL TABLE chat_messages_fts USING fts5(
  message,
  id UNINDEXED,
  content = chat_indexed,
  content_rowid = key,
  tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* Co Mc Mn So'"
);
-- One segment for each batch, rather than one for each megabyte.
INSERT INTO chat_messages_fts (chat_messages_fts, rank) VALUES ('hashsize', 16777216);

CREATE TABLE chat_terms (
  -- What bm25() would count anew for each query.
  term TEXT PRIMARY KEY,           -- as FTS5 stores it
  messages INTEGER NOT NULL        -- in chat_messages_fts
) WITHOUT ROWID;

CREATE TABLE chat_totals (
  -- One row: the size of chat_messages_fts.
  messages INTEGER NOT NULL,
  tokens INTEGER NOT NULL
);
INSERT INTO chat_totals VALUES (0, 0);
