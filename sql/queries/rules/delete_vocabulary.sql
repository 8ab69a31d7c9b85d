DELETE FROM vocabularies WHERE file_id = ?1;
