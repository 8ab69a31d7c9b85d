-- An event told again keeps its sequence number, so that subscribers hear of it once.
INSERT INTO race_events (id, session, source, take, at_ms, session_s, kind, lap, car, driver,
  other_car, other_driver, text, folded, facts)
VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15)
ON CONFLICT (id) DO UPDATE SET
  (session, take, at_ms, lap, driver, other_driver, text, folded, facts) =
  (?2, ?4, ?5, ?8, ?10, ?12, ?13, ?14, ?15)
-- What a later take added stays when only the earlier one is read again. But an outdated take
-- keeps only a fuller telling, since the others would be lost when it is made again.
WHERE ?4 IS NULL OR take = ?4 OR NOT EXISTS (
  SELECT 1 FROM takes AS owner, takes AS teller
  WHERE owner.id = race_events.take AND teller.id = ?4 AND owner.first_s > teller.first_s
    AND (NOT owner.outdated OR length(race_events.facts) > length(?15)));
