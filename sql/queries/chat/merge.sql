-- Writes about ?1 pages. A negative number starts a merge of every segment.
INSERT INTO chat_messages_fts (chat_messages_fts, rank) VALUES ('merge', ?1)
