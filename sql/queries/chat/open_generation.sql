SELECT id, messages FROM chat_generations ORDER BY id DESC LIMIT 1
