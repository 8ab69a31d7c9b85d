SELECT toml FROM vocabularies JOIN files ON files.id = file_id ORDER BY files.path;
