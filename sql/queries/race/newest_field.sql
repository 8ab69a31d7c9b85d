-- Where the newest take ends, so that one frame with a wild timestamp cannot pass for the newest.
SELECT at_ms, session_s, official, phase, flag_bits, time_remaining_s, laps_remaining, pits_open,
  pace_mode, air_temp_c, track_temp_c, air_pressure_pa, air_density_kg_m3, fog_pct, precip_pct, cars
FROM fields
WHERE session = ?1 AND source = ?2 AND session_s = (
  SELECT last_s FROM takes WHERE session = ?1 AND source = ?2
  ORDER BY dated DESC, last_ms DESC, last_s DESC LIMIT 1);
