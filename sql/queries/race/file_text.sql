SELECT info FROM file_texts WHERE file_id = ?1;
