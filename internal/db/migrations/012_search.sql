-- The search index has a new format. It is derived from the texts, and is rebuilt once it is empty.
{{if .Postgres}}
TRUNCATE search_terms, search_marks;
{{else}}
DELETE FROM search_terms;
DELETE FROM search_marks;
{{end}}
