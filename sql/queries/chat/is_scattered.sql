-- Whether the index has enough segments to slow a search, with an eighth of it outside the largest.
-- Waiting for that much keeps the work of all merges in proportion to the size of the index.
SELECT count(*) >= 4 AND 8 * (sum(pages) - max(pages)) >= sum(pages)
FROM (SELECT max(pgno) >> 1 AS pages FROM chat_messages_fts_idx GROUP BY segid)
