SELECT messages FROM chat_terms WHERE term = ?1
