-- The newest field of session ?1 from source ?2 up to the time ?3.
SELECT at_ms, session_s, official, phase, flag_bits, time_remaining_s, laps_remaining, pits_open,
  pace_mode, air_temp_c, track_temp_c, air_pressure_pa, air_density_kg_m3, fog_pct, precip_pct, cars
FROM fields
WHERE session = ?1 AND source = ?2 AND at_ms <= ?3
ORDER BY at_ms DESC, session_s DESC LIMIT 1;
