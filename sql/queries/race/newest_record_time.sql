SELECT max(at_ms) FROM publisher_records WHERE at_ms BETWEEN ?1 AND ?2;
