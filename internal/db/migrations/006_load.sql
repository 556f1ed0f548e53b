-- What the last few commits changed, so that another node invalidates only that. See store/changelog.go.
ALTER TABLE boards ADD COLUMN changes {{.Text}} DEFAULT '';
-- The newest row of group_words.
ALTER TABLE boards ADD COLUMN group_seq BIGINT NOT NULL DEFAULT 0;

-- A message to many actors. Each gets its own row in words when it next calls.
CREATE TABLE group_words (
  board  {{.Text}},
  seq    BIGINT NOT NULL,
  actors {{.Text}}, -- their ids, separated by spaces
  PRIMARY KEY (board, seq)
);

CREATE TABLE inboxes (
  actor        {{.Text}} PRIMARY KEY,
  group_seq    BIGINT NOT NULL, -- it has its words from group_words up to here
  unhandled    BIGINT NOT NULL, -- the words that would wait for a new hand
  unhandled_dm BIGINT NOT NULL -- how many of that count are in threads
) {{.Keyed}};
INSERT INTO inboxes (actor, group_seq, unhandled, unhandled_dm)
  SELECT a.id, 0, count(w.seq), count(w.seq) FILTER (WHERE w.direct) FROM actors a
  LEFT JOIN words w ON w.actor = a.id AND NOT w.handled AND NOT w.aim_only AND w.void = 0 GROUP BY a.id;

-- The hand began with a long backlog, and past word_seq its words are those that no hand has handled.
ALTER TABLE hands ADD COLUMN backlog BOOLEAN NOT NULL DEFAULT FALSE;
