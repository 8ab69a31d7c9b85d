INSERT OR REPLACE INTO fields (session, source, take, at_ms, session_s, official, phase, flag_bits,
  time_remaining_s, laps_remaining, pits_open, pace_mode, air_temp_c, track_temp_c,
  air_pressure_pa, air_density_kg_m3, fog_pct, precip_pct, cars)
VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, ?18, ?19);
