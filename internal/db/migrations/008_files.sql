-- The ids of a message's files, as a JSON list.
ALTER TABLE messages ADD COLUMN files {{.Text}} DEFAULT '';

CREATE TABLE files (
  id         {{.Text}} PRIMARY KEY,
  board      {{.Text}},
  author     {{.Text}},
  name       {{.Text}},
  type       {{.Text}},
  size       BIGINT NOT NULL,
  seq        BIGINT NOT NULL, -- 0 until all of it has arrived
  message    BIGINT NOT NULL, -- 0 until it is posted
  channel    {{.Text}},
  version    BIGINT NOT NULL, -- how often a redaction has rewritten it
  created_at BIGINT NOT NULL
);
CREATE INDEX files_by_seq ON files (board, seq, size);
CREATE INDEX files_unposted ON files (board, author) WHERE message = 0;

-- A file's bytes, in parts of one size but for the last.
CREATE TABLE file_parts (
  file {{.Text}},
  n    BIGINT NOT NULL, -- from 0
  data {{if .Postgres}}BYTEA{{else}}BLOB{{end}} NOT NULL,
  PRIMARY KEY (file, n)
);
