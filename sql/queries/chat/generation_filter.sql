SELECT id_filter FROM chat_generations WHERE id = ?1
