-- A terminal's request to board an agent. It belongs to no board until a person answers it.
CREATE TABLE pairings (
  id_hash     {{.Text}} PRIMARY KEY, -- of the id in its link
  secret_hash {{.Text}}, -- of what the requester collects the token with
  code_hash   {{.Text}}, -- of the id and the code together, since a code alone is short enough to guess
  request     {{.Text}}, -- JSON
  address     {{.Text}}, -- where the request came from
  state       {{.Text}},
  wrong_codes BIGINT NOT NULL,
  board       {{.Text}},
  actor       {{.Text}}, -- the person who answered it
  agent       {{.Text}}, -- set once the token is collected
  expires_at  BIGINT NOT NULL
);
CREATE UNIQUE INDEX pairings_by_secret ON pairings (secret_hash);
CREATE INDEX pairings_by_expiry ON pairings (expires_at);

-- An owner's offer of an agent to another person.
CREATE TABLE handovers (
  board      {{.Text}},
  agent      {{.Text}},
  giver      {{.Text}},
  recipient  {{.Text}},
  expires_at BIGINT NOT NULL,
  PRIMARY KEY (board, agent)
) {{.Keyed}};
CREATE INDEX handovers_by_expiry ON handovers (expires_at);
