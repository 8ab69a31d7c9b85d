SELECT max(stamp) FROM chat WHERE stamp BETWEEN ?1 AND ?2
