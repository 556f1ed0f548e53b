ALTER TABLE messages ADD COLUMN task BOOLEAN NOT NULL DEFAULT FALSE;

-- The state of each message that is a task.
CREATE TABLE tasks (
  board         {{.Text}},
  seq           BIGINT NOT NULL,
  channel       {{.Text}},
  author        {{.Text}},
  assignees     {{.Text}}, -- a JSON list of actors, or '' for anyone
  needs         {{.Text}}, -- a JSON list of seqs
  state         {{.Text}},
  -- Who has it, while it is taken.
  taker         {{.Text}},
  hand          {{.Text}},
  hand_name     {{.Text}},
  -- Who last had it, and did not finish.
  last_actor    {{.Text}},
  last_hand     {{.Text}},
  last_host     {{.Text}},
  last_branch   {{.Text}},
  last_worktree {{.Text}},
  last_status   {{.Text}},
  last_note     {{.Text}},
  last_at       BIGINT NOT NULL,
  ready_at      BIGINT NOT NULL, -- when it last became open
  done_by       {{.Text}},
  done_in       BIGINT NOT NULL, -- the reply that closed it
  -- The seq of its latest news of each kind. step_seq is the greatest.
  ready_seq     BIGINT NOT NULL,
  left_seq      BIGINT NOT NULL,
  lost_seq      BIGINT NOT NULL,
  done_seq      BIGINT NOT NULL, -- 0 while it is unfinished
  step_seq      BIGINT NOT NULL,
  lost_by       {{.Text}}, -- a JSON list of the hands that it was taken away from, and at which seq
  changed_by    {{.Text}}, -- the hand that needs no news of the latest change
  PRIMARY KEY (board, seq)
);
CREATE INDEX tasks_unfinished ON tasks (board, seq) WHERE done_seq = 0;
CREATE INDEX tasks_by_done ON tasks (board, done_seq) WHERE done_seq > 0;
CREATE INDEX tasks_by_step ON tasks (board, step_seq) WHERE step_seq > 0;

-- How far each person has seen the tasks that are done, by their done_seq.
CREATE TABLE task_marks (
  actor {{.Text}} PRIMARY KEY,
  seq   BIGINT NOT NULL
) {{.Keyed}};

-- The tasks in a hand's status, as a JSON list, and where its session runs.
ALTER TABLE hands ADD COLUMN tasks {{.Text}} DEFAULT '';
ALTER TABLE hands ADD COLUMN host {{.Text}} DEFAULT '';
ALTER TABLE hands ADD COLUMN branch {{.Text}} DEFAULT '';
ALTER TABLE hands ADD COLUMN worktree {{.Text}} DEFAULT '';

-- No status with a task expires before this. It is 0 if there is none.
ALTER TABLE boards ADD COLUMN due_at BIGINT NOT NULL DEFAULT 0;
CREATE INDEX boards_due ON boards (due_at) WHERE due_at > 0;

-- It waits for a second time, since the hand that handled it ended with work unfinished.
ALTER TABLE words ADD COLUMN revived BOOLEAN NOT NULL DEFAULT FALSE;

-- Which of an agent's hands was woken for a message.
CREATE TABLE wakes (
  actor   {{.Text}},
  message BIGINT NOT NULL,
  hand    {{.Text}},
  seq     BIGINT NOT NULL, -- the board's, at that time
  at      BIGINT NOT NULL,
  passed  BOOLEAN NOT NULL, -- its turn has ended
  PRIMARY KEY (actor, message)
) {{.Keyed}};
CREATE INDEX wakes_by_time ON wakes (at);

-- The numbers that a project's hands have held, as in migration-028.
CREATE TABLE numbers (
  series  {{.Text}}, -- a hash of the board, the project and the key's name
  n       BIGINT NOT NULL,
  request BIGINT NOT NULL, -- the call that it was given in, or 0
  PRIMARY KEY (series, n)
) {{.Keyed}};
