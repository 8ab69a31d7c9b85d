SELECT messages, tokens FROM chat_totals
