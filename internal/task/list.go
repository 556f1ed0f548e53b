package task

import (
	"context"
	"slices"
	"strings"

	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/fault"
	"aboard/internal/handle"
	"aboard/internal/input"
	"aboard/internal/store"
	"aboard/internal/wire"
)

var states = []string{wire.TaskPending, wire.TaskOpen, wire.TaskTaken, wire.TaskDone}

// List gives a page of tasks, oldest first. Those of an archived channel are listed only if it is named.
func (s *Service) List(ctx context.Context, c board.Caller, q wire.TaskQuery) (*wire.Tasks, error) {
	return board.Read(ctx, s.core, c, board.Readers, func(op *board.Op, page *wire.Tasks) error {
		limit, err := input.PageSize(q.Limit, input.DefaultPage)
		if err != nil {
			return err
		}
		if q.After < 0 {
			return fault.New(fault.Invalid, "after must be a message's seq.")
		}
		wanted, err := parseStates(q.State)
		if err != nil {
			return err
		}
		isFor, err := parseFor(op, q.For)
		if err != nil {
			return err
		}
		inPlace := func(e *entry) bool { return e.isListed(op) }
		if q.Channel != "" {
			only, err := op.FindReadable(q.Channel)
			if err != nil {
				return err
			}
			inPlace = func(e *entry) bool { return e.Channel == only.ID }
		}
		found := scanBySeq(op.Tx, slices.Contains(wanted, wire.TaskDone), q.After, limit+1,
			func(e *entry) bool { return slices.Contains(wanted, e.State) && isFor(e) && inPlace(e) })
		page.Tasks, page.More = messagesOf(op, found[:min(len(found), limit)]), len(found) > limit
		return nil
	})
}

func parseStates(text string) ([]string, error) {
	wanted := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return r == ',' || r == ' ' })
	switch {
	case len(wanted) == 0:
		return states[:len(states)-1], nil
	case slices.Contains(wanted, "all"):
		return states, nil
	case slices.ContainsFunc(wanted, func(state string) bool { return !slices.Contains(states, state) }):
		return nil, fault.New(fault.Invalid, "state takes %s or all, with commas between.", strings.Join(states, ", "))
	}
	return wanted, nil
}

func parseFor(op *board.Op, ref string) (func(*entry) bool, error) {
	name := handle.FoldActor(ref)
	if name == "" {
		return func(*entry) bool { return true }, nil
	}
	a, err := op.FindActor(ref)
	switch {
	case err == nil:
	case name == "anyone":
		return func(e *entry) bool { return len(e.For) == 0 }, nil
	case name == "me":
		a = op.Me()
	default:
		return nil, err
	}
	return func(e *entry) bool { return e.isFor(a.ID) }, nil
}

// messagesOf gives the messages of tasks, in the order of the tasks.
func messagesOf(op *board.Op, entries []*entry) []wire.Message {
	seqs := seqsOf(entries)
	messages := op.ListMessages(seqs)
	slices.SortFunc(messages, func(a, b *store.Message) int {
		return slices.Index(seqs, a.Seq) - slices.Index(seqs, b.Seq)
	})
	return op.ShapeMessages(messages)
}

// needsPerson lists the tasks that were left.
func needsPerson(op *board.Op) []int64 {
	return seqsOf(listUnfinished(op.Tx, func(e *entry) bool { return e.isListed(op) && e.isLeft(op.Tx) }))
}

// Work is the board's tasks as a person finds them in the morning.
type Work struct {
	// Done has what was closed after Since, up to UpTo, in that order.
	Done        Group
	Since, UpTo int64
	// A task that is in Left is not in Open or Pending.
	Left, Taken, Open, Pending Group
	wire.Tail
}

// Group is the first tasks of one kind.
type Group struct {
	Tasks []wire.Message
	More  bool
}

// Work gives up to limit tasks of each kind. since is nil for those closed since the person last looked.
func (s *Service) Work(ctx context.Context, c board.Caller, since *int64, limit int) (*Work, error) {
	return board.Read(ctx, s.core, c, board.People, func(op *board.Op, w *Work) error {
		group := func(entries []*entry) Group {
			return Group{messagesOf(op, entries[:min(len(entries), limit)]), len(entries) > limit}
		}
		w.Since = db.Value[int64](op.DB, `SELECT seq FROM task_marks WHERE actor = $1`, c.ActorID)
		if since != nil {
			w.Since = max(*since, 0)
		}
		done := scanDone(op.Tx, w.Since, limit+1,
			func(e *entry) bool { return e.State == wire.TaskDone && op.Sees(e.Channel) })
		w.Done, w.UpTo = group(done), w.Since
		if len(done) > 0 {
			w.UpTo = done[len(w.Done.Tasks)-1].DoneSeq
		}
		var left []*entry
		byState := map[string][]*entry{}
		for _, e := range listUnfinished(op.Tx, func(e *entry) bool { return e.isListed(op) }) {
			if e.isLeft(op.Tx) {
				left = append(left, e)
			} else {
				byState[e.State] = append(byState[e.State], e)
			}
		}
		w.Left, w.Taken = group(left), group(byState[wire.TaskTaken])
		w.Open, w.Pending = group(byState[wire.TaskOpen]), group(byState[wire.TaskPending])
		return nil
	})
}

// Seen records that a person has seen the tasks that were closed up to a seq.
func (s *Service) Seen(ctx context.Context, c board.Caller, seen wire.TasksSeen) (*wire.Done, error) {
	return board.Write(ctx, s.core, c, board.People, func(op *board.Op, _ *wire.Done) error {
		if seen.UpTo < 1 || seen.UpTo > op.Seq() {
			return fault.New(fault.Invalid, "upTo must be a seq that the board has reached.")
		}
		op.DB.Exec(`INSERT INTO task_marks (actor, seq) VALUES ($1, $2)
			ON CONFLICT (actor) DO UPDATE SET seq = $2 WHERE task_marks.seq < $2`, c.ActorID, seen.UpTo)
		return nil
	})
}
