SELECT state FROM take_states WHERE take = ?1;
