-- answers is the message that a reply cites, where reply_to is the first of its chain.
-- answer is the message that closed its flag, or else the first reply that a person addressed to its author.
ALTER TABLE messages ADD COLUMN answers BIGINT NOT NULL DEFAULT 0;
ALTER TABLE messages ADD COLUMN answer BIGINT NOT NULL DEFAULT 0;
UPDATE messages SET answers = reply_to WHERE reply_to > 0;
UPDATE messages SET answer = first.seq FROM (
  SELECT r.board, r.reply_to, min(r.seq) AS seq FROM messages r
    JOIN actors a ON a.id = r.author AND a.person <> ''
    JOIN messages q ON q.board = r.board AND q.seq = r.reply_to
    JOIN words w ON w.actor = q.author AND w.seq = r.seq
  WHERE r.reply_to > 0 GROUP BY r.board, r.reply_to
) AS first WHERE messages.board = first.board AND messages.seq = first.reply_to;

-- A person's quiet post left their read mark behind, and is not unread to them.
CREATE INDEX messages_quiet_by_author ON messages (author, channel, seq) WHERE quiet;

-- Whether the hand that raised it has been warned that it is still open.
ALTER TABLE flags ADD COLUMN warned BOOLEAN NOT NULL DEFAULT FALSE;
DELETE FROM flags WHERE author IN (SELECT id FROM actors WHERE retired_at > 0)
  OR channel IN (SELECT c.id FROM channels c WHERE c.archived_at > 0
    OR NOT c.crew AND EXISTS (SELECT 1 FROM actors a WHERE a.id IN (c.one, c.two) AND a.retired_at > 0));

-- How far the hands that it names have got with it: 0 stored, 1 shown, 2 handled.
ALTER TABLE words ADD COLUMN aim_state BIGINT NOT NULL DEFAULT 0;
UPDATE words SET aim_state = CASE WHEN handled THEN 2 ELSE 1 END WHERE aim <> '' AND shown;

-- The seq of the latest news of its holds: keys that it has lost, or that it wants and are free.
ALTER TABLE hands ADD COLUMN hold_seq BIGINT NOT NULL DEFAULT 0;
CREATE INDEX hands_wanting ON hands (board, actor) WHERE wants <> '';

-- The turns that two agents have taken in a channel since a person last spoke there.
DROP TABLE loops;
CREATE TABLE loops (
  channel  {{.Text}},
  pair     {{.Text}}, -- their ids, the lesser first
  speaker  {{.Text}}, -- who took the last turn
  turns    {{.Text}}, -- a JSON list of times
  reported BOOLEAN NOT NULL,
  PRIMARY KEY (channel, pair)
) {{.Keyed}};

-- by_key marks an agent that joined with the boarding key. origin identifies its repository, or is ''.
ALTER TABLE actors ADD COLUMN by_key BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE actors ADD COLUMN origin {{.Text}} DEFAULT '';
UPDATE actors SET by_key = TRUE WHERE id IN (SELECT actor FROM audit WHERE action = 'agent.joined');

-- The person that a token ends with, or '' for one that came from a join.
-- The audit line of a token was written in the same instant as the token.
ALTER TABLE credentials ADD COLUMN issuer {{.Text}} DEFAULT '';
UPDATE credentials SET issuer = issued.actor FROM (
  SELECT l.actor, l.created_at, a.id AS agent FROM audit l JOIN actors a ON a.board = l.board AND a.handle = l.target
  WHERE l.action IN ('token.issued', 'agent.boarded')
) AS issued WHERE credentials.kind = 'token' AND credentials.actor = issued.agent AND credentials.created_at = issued.created_at;
DELETE FROM credentials WHERE issuer IN (SELECT id FROM actors WHERE retired_at > 0);
UPDATE actors SET sponsor = (SELECT o.id FROM actors o WHERE o.board = actors.board AND o.role = 'owner')
  WHERE person = '' AND retired_at = 0 AND sponsor IN (SELECT id FROM actors WHERE retired_at > 0);

-- Work that this copy of the data owes. An export leaves it out.
CREATE TABLE chores (
  name  {{.Text}} PRIMARY KEY,
  stamp BIGINT NOT NULL -- changes each time that it is asked for
) {{.Keyed}};

-- How the latest invitation of a person who has not yet signed in has fared, and when it was made.
ALTER TABLE actors ADD COLUMN letter_state {{.Text}} DEFAULT '';
ALTER TABLE actors ADD COLUMN letter_problem {{.Text}} DEFAULT '';
ALTER TABLE actors ADD COLUMN letter_at BIGINT NOT NULL DEFAULT 0;

ALTER TABLE webhooks ADD COLUMN name {{.Text}} DEFAULT '';
