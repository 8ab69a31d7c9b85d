-- Whether an eighth of the index lies outside its largest segment. Waiting for that much keeps
-- the work of all merges in proportion to the size of the index.
SELECT coalesce(8 * (sum(pages) - max(pages)) >= sum(pages), 0)
FROM (SELECT max(pgno) >> 1 AS pages FROM chat_messages_fts_idx GROUP BY segid)
