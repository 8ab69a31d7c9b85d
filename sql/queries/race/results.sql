SELECT
  position, class_position, start_position, car, name, team, class, drivers,
  laps_complete, gap_s, best_lap_s, incident_points, reason_out
FROM results
WHERE session_id = ?1
ORDER BY position;
