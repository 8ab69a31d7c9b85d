-- Each description comes from the best take that has it. The times come from recordings if there
-- are any, since results know only the whole event's, and from files' dates as a last resort.
WITH
  own AS (SELECT *, iif(dated, source = 0, 2) AS vagueness FROM takes WHERE session = ?1),
  timed AS (SELECT * FROM own WHERE vagueness = (SELECT min(vagueness) FROM own))
UPDATE race_sessions SET
  (track, layout) = (
    SELECT track, layout FROM own WHERE track IS NOT NULL ORDER BY source = 0, source, last_ms DESC),
  track_m = (SELECT track_m FROM own WHERE track_m IS NOT NULL ORDER BY source, last_ms DESC),
  type = (SELECT type FROM own WHERE type IS NOT NULL ORDER BY source = 2, source, last_ms DESC),
  cars = coalesce((SELECT cars FROM own WHERE cars > 0 ORDER BY source, last_ms DESC), 0),
  (started_ms, ended_ms, dated) = (
    SELECT coalesce(min(min(first_ms, last_ms)), started_ms), coalesce(max(last_ms), ended_ms),
      coalesce(max(dated), 0)
    FROM timed),
  (ordinal, best_source, whole_field) = (
    SELECT coalesce(max(ordinal), 0), min(source), coalesce(min(source) != 3, 0) FROM own)
WHERE key = ?1;
