INSERT INTO vocabularies (file_id, toml) VALUES (?1, ?2);
