INSERT INTO clauses (
  id, rulebook, clause, title, headings, text, page, position, file_id,
  folded_title, folded_headings, folded_text
)
VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, nullif(?10, ?4), nullif(?11, ?5), nullif(?12, ?6));
