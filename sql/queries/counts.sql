SELECT
  (SELECT messages FROM chat_totals),
  (SELECT count(*) FROM sessions),
  (SELECT count(*) FROM laps),
  (SELECT count(*) FROM events),
  (SELECT count(*) FROM clauses),
  (SELECT count(*) FROM problems)
