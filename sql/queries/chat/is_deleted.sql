SELECT EXISTS (SELECT 1 FROM chat_deletions WHERE id = ?1)
