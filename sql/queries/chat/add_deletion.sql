INSERT OR IGNORE INTO chat_deletions (id) VALUES (?1)
