-- What a hand's session is doing, as its hooks say, and since when.
ALTER TABLE hands ADD COLUMN activity {{.Text}} DEFAULT '';
ALTER TABLE hands ADD COLUMN activity_at BIGINT NOT NULL DEFAULT 0;

-- The messages that have started a session of an agent on call.
CREATE TABLE runs (
  actor   {{.Text}},
  message BIGINT NOT NULL,
  runner  {{.Text}}, -- the hand that started the latest
  channel {{.Text}},
  seq     BIGINT NOT NULL, -- the board's, at that time
  at      BIGINT NOT NULL,
  starts  BIGINT NOT NULL,
  state   {{.Text}}, -- running, ended or failed
  PRIMARY KEY (actor, message)
) {{.Keyed}};
CREATE INDEX runs_running ON runs (actor) WHERE state = 'running';

-- The files that hands have edited in the last few minutes with no hold.
CREATE TABLE edits (
  hand    {{.Text}},
  path    {{.Text}},
  board   {{.Text}},
  project {{.Text}},
  at      BIGINT NOT NULL,
  told    {{.Text}}, -- a JSON list of the other hands that it has been told of
  PRIMARY KEY (hand, path)
);
CREATE INDEX edits_by_path ON edits (board, project, path);
