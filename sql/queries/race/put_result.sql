INSERT INTO race_results (take, position, class_position, start_position, car, name, team, class,
  drivers, laps_complete, laps_led, gap_s, best_lap_s, incident_points, reason_out)
VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15);
