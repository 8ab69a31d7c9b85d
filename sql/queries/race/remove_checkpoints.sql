DELETE FROM publisher_checkpoints WHERE at_ms BETWEEN ?1 AND ?2;
