UPDATE chat_totals SET messages = messages + ?1, tokens = tokens + ?2
