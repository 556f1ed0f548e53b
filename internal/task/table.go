package task

import (
	"slices"
	"strconv"

	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/wire"
)

// entry is the part of a task by which lists choose.
type entry struct {
	Seq     int64
	Channel string
	Author  string
	For     db.List[string] // empty if it is for anyone
	State   string
	Taker   string
	Hand    string
	Last    last // In an entry alone, only its Actor, Hand and At are set.
	DoneSeq int64
	DoneBy  string // who closed it or, while it is unfinished, who reopened it
	// When it last became open, if that was news.
	ReadySeq, ReadyAt int64
}

const entryColumns = `seq, channel, author, assignees, state, taker, hand, last_at, done_seq, ready_seq, ready_at,
	done_by, last_actor, last_hand`

// Fields lists the columns' destinations.
func (e *entry) Fields() []any {
	return []any{
		&e.Seq, &e.Channel, &e.Author, &e.For, &e.State, &e.Taker, &e.Hand, &e.Last.At, &e.DoneSeq,
		&e.ReadySeq, &e.ReadyAt, &e.DoneBy, &e.Last.Actor, &e.Last.Hand,
	}
}

// last is the hand that last had a task, and did not finish it.
type last struct {
	Actor, Hand  string
	Where        wire.Where
	Status, Note string
	At           int64 // 0 if there was none
}

// task is a row of tasks. The migration describes its columns.
type task struct {
	entry
	Needs    db.List[int64]
	HandName string
	DoneIn   int64

	LeftSeq, LostSeq, StepSeq int64
	LostBy                    db.List[loss]
	ChangedBy                 string
}

// loss says that a task was taken away from a hand, which may work on until it is told.
type loss struct {
	Hand string `json:"hand"`
	Seq  int64  `json:"seq"`
}

const (
	taskColumns = entryColumns + `, needs, hand_name, last_host, last_branch, last_worktree,
		last_status, last_note, done_in, left_seq, lost_seq, step_seq, lost_by, changed_by`
	selectTasks = `SELECT ` + taskColumns + ` FROM tasks WHERE board = $1 AND `
	// fromUnfinished has the board's unfinished tasks past the seq $2.
	fromUnfinished = ` FROM tasks /* via tasks_unfinished */ WHERE board = $1 AND done_seq = 0 AND seq > $2 `
)

// Fields lists the columns' destinations.
func (t *task) Fields() []any {
	l := &t.Last
	return append(t.entry.Fields(), &t.Needs, &t.HandName, &l.Where.Host, &l.Where.Branch,
		&l.Where.Worktree, &l.Status, &l.Note, &t.DoneIn, &t.LeftSeq, &t.LostSeq, &t.StepSeq,
		&t.LostBy, &t.ChangedBy)
}

func (t *task) save(tx *board.Tx) {
	l := t.Last
	tx.DB.Exec(`INSERT INTO tasks (board, `+taskColumns+`) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12,
			$13, $14, $15, $16, $17, $18, $19, $20, $21, $22, $23, $24, $25, $26, $27, $28)
		ON CONFLICT (board, seq) DO UPDATE SET state = $6, taker = $7, hand = $8, last_at = $9, done_seq = $10,
			ready_seq = $11, ready_at = $12, done_by = $13, last_actor = $14, last_hand = $15, hand_name = $17,
			last_host = $18, last_branch = $19, last_worktree = $20, last_status = $21, last_note = $22, done_in = $23,
			left_seq = $24, lost_seq = $25, step_seq = $26, lost_by = $27, changed_by = $28`,
		tx.BoardID, t.Seq, t.Channel, t.Author, t.For.String(), t.State, t.Taker, t.Hand, l.At, t.DoneSeq,
		t.ReadySeq, t.ReadyAt, t.DoneBy, l.Actor, l.Hand, t.Needs.String(), t.HandName, l.Where.Host, l.Where.Branch,
		l.Where.Worktree, l.Status, l.Note, t.DoneIn, t.LeftSeq, t.LostSeq, t.StepSeq, t.LostBy.String(),
		t.ChangedBy)
}

func get(tx *board.Tx, seq int64) *task {
	return db.One[task](tx.DB, selectTasks+`seq = $2`, tx.BoardID, seq)
}

// load returns the tasks with these seqs, oldest first.
func load(tx *board.Tx, seqs []int64) []*task {
	if len(seqs) == 0 {
		return nil
	}
	match, arg := db.In("seq", "$2", seqs)
	return db.All[task](tx.DB, selectTasks+match+` ORDER BY seq`, tx.BoardID, arg)
}

func countUnfinished(tx *board.Tx) int {
	return db.Value[int](tx.DB, `SELECT count(*)`+fromUnfinished, tx.BoardID, int64(0))
}

// listUnfinished returns the unfinished tasks that match, oldest first.
func listUnfinished(tx *board.Tx, match func(*entry) bool) []*entry {
	all := db.All[entry](tx.DB, `SELECT `+entryColumns+fromUnfinished+`ORDER BY seq`, tx.BoardID, int64(0))
	return slices.DeleteFunc(all, func(e *entry) bool { return !match(e) })
}

// listNeeding returns the unfinished tasks that need one.
func listNeeding(tx *board.Tx, seq int64) []*task {
	near := db.All[task](tx.DB, `SELECT `+taskColumns+fromUnfinished+`AND `+tx.DB.Contains("needs", "$3")+`
		ORDER BY seq`, tx.BoardID, seq, strconv.FormatInt(seq, 10))
	return slices.DeleteFunc(near, func(t *task) bool { return !slices.Contains(t.Needs, seq) })
}

// scan returns up to limit entries that match. from takes the last position seen as $2, and orders by that.
func scan(tx *board.Tx, from string, position func(*entry) int64, after int64, limit int, match func(*entry) bool,
) (found []*entry) {
	const batch = 250
	for {
		entries := db.All[entry](tx.DB, `SELECT `+entryColumns+from+` LIMIT $3`, tx.BoardID, after, batch)
		for _, e := range entries {
			if after = position(e); match(e) {
				found = append(found, e)
			}
			if len(found) == limit {
				return found
			}
		}
		if len(entries) < batch {
			return found
		}
	}
}

// scanBySeq is scan for the tasks past a seq, oldest first. Those that are finished are skipped unless withDone.
func scanBySeq(tx *board.Tx, withDone bool, after int64, limit int, match func(*entry) bool) []*entry {
	from := fromUnfinished
	if withDone {
		from = ` FROM tasks WHERE board = $1 AND seq > $2 `
	}
	return scan(tx, from+`ORDER BY seq`, func(e *entry) int64 { return e.Seq }, after, limit, match)
}

// scanDone is scan for the tasks that were finished after a seq, in that order.
func scanDone(tx *board.Tx, after int64, limit int, match func(*entry) bool) []*entry {
	return scan(tx, ` FROM tasks WHERE board = $1 AND done_seq > 0 AND done_seq > $2 ORDER BY done_seq`,
		func(e *entry) int64 { return e.DoneSeq }, after, limit, match)
}

func seqsOf(entries []*entry) []int64 {
	seqs := make([]int64, len(entries))
	for i, e := range entries {
		seqs[i] = e.Seq
	}
	return seqs
}

// isLeft reports whether a task that nobody has now was had before, or is only for actors who have gone.
func (e *entry) isLeft(tx *board.Tx) bool {
	return (e.State == wire.TaskOpen || e.State == wire.TaskPending) &&
		(e.Last.At != 0 || len(e.For) > 0 && len(e.stillFor(tx)) == 0)
}

// stillFor returns the handles of those that it is for, less those who have gone.
func (e *entry) stillFor(tx *board.Tx) (handles []string) {
	for _, id := range e.For {
		if a := tx.Actor(id); a.Active() {
			handles = append(handles, a.Handle)
		}
	}
	return handles
}

// isListed reports whether the caller can see a task, and its channel is in use.
func (e *entry) isListed(op *board.Op) bool {
	c := op.Channel(e.Channel)
	return e.State != dropped && op.Viewer.Sees(c) && !c.Archived()
}

// callerHadLast reports whether the caller's hand is the last that had a task and did not finish it.
func (e *entry) callerHadLast(op *board.Op) bool {
	return e.Last.Actor == op.Caller.ActorID && e.Last.Hand == op.HandName
}

func (e *entry) isFor(actor string) bool { return slices.Contains(e.For, actor) }

// offered returns a test of whether a task is for the caller, or for anyone in a channel that the caller follows.
func offered(op *board.Op) func(*entry) bool {
	follows := map[string]bool{}
	return func(e *entry) bool {
		if len(e.For) > 0 {
			return e.isFor(op.Caller.ActorID)
		}
		if _, known := follows[e.Channel]; !known {
			follows[e.Channel] = op.ShapeChannel(op.Channel(e.Channel)).Following
		}
		return follows[e.Channel]
	}
}
