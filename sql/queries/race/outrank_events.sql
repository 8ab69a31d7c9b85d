-- Decides anew which events of source ?2 in session ?1, from ?3 to ?4, give way. Frames see all but
-- other cars' points and flags, so they settle their whole stretch: up to the next take if that is
-- within ?6 seconds, and for ?5 seconds more until the session has run on without them. Apart from
-- that, an event gives way to the same one from a better source.
WITH watched AS MATERIALIZED (
  SELECT first_ms, last_ms, first_s, last_s,
    CASE WHEN break_s <= ?6 THEN break_s WHEN last_ms + ?5 * 1000 >= ended_ms THEN ?5 ELSE 0 END
      AS more_s
  FROM race_sessions, (
    SELECT first_ms, last_ms, first_s, last_s,
      lead(first_s) OVER (ORDER BY first_s) - last_s AS break_s
    FROM takes WHERE session = ?1 AND source = 1)
  WHERE key = ?1)
UPDATE race_events AS this SET outranked = NOT outranked
WHERE source = ?2 AND at_ms BETWEEN ?3 AND ?4 AND +session = ?1 AND outranked != (
  kind NOT IN ('incident', 'car_flag') AND EXISTS (
    SELECT 1 FROM watched WHERE iif(
      this.session_s IS NULL,
      this.at_ms BETWEEN first_ms AND last_ms + more_s * 1000,
      this.session_s BETWEEN first_s AND last_s + more_s))
  OR EXISTS (
    SELECT 1 FROM race_events AS twin
    WHERE twin.session = ?1 AND twin.kind = this.kind AND +twin.source < ?2
      AND twin.at_ms BETWEEN this.at_ms - 10000 AND this.at_ms + 10000
      AND (twin.car IS this.car OR this.car IS NULL)
      AND twin.facts ->> 'flag' IS this.facts ->> 'flag'));
