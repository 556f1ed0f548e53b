package task

import (
	"cmp"
	"slices"

	"aboard/internal/board"
	"aboard/internal/fault"
	"aboard/internal/store"
	"aboard/internal/wire"
)

func checkPost(op *board.Op, p *board.Post) error {
	if err := checkNew(op, p.Request); err != nil {
		return err
	}
	t := changedBy(op, p)
	switch {
	case t == nil:
		return nil
	case !t.mayClose(op):
		return fault.New(fault.Forbidden, "Only its taker, its author, those it is for or a person can close or "+
			"reopen task %d. Nothing was posted. To reply without that, leave done out.", t.Seq)
	case t.State == wire.TaskDone:
		return checkRoom(op)
	}
	return nil
}

func checkNew(op *board.Op, post wire.Post) error {
	switch {
	case !post.Task && len(post.Needs) > 0:
		return fault.New(fault.Invalid, "needs lists what a task waits for. Send task: true with it.")
	case !post.Task:
		return nil
	case len(post.Needs) > maxNeeds:
		return fault.New(fault.Invalid, "needs has %d tasks, and the limit is %d.", len(post.Needs), maxNeeds)
	}
	known := load(op.Tx, post.Needs)
	for _, seq := range post.Needs {
		if !slices.ContainsFunc(known, func(t *task) bool {
			return t.Seq == seq && t.State != dropped && op.Viewer.Knows(op.Channel(t.Channel))
		}) {
			return fault.New(fault.Invalid, "needs has %d, which is not the seq of a task. Post that task first.", seq)
		}
	}
	return cmp.Or(checkNotArchived(op, known, fault.Archived), checkRoom(op))
}

// checkNotArchived refuses to wait for a task that nobody can finish.
func checkNotArchived(op *board.Op, needs []*task, code fault.Code) error {
	for _, need := range needs {
		if c := op.Channel(need.Channel); need.DoneSeq == 0 && c.Archived() {
			return fault.New(code, "Task %d comes first, and cannot be done while #%s is archived. "+
				"An admin can restore that channel, or delete that task.", need.Seq, c.Name)
		}
	}
	return nil
}

func checkRoom(op *board.Op) error {
	if countUnfinished(op.Tx) >= maxUnfinished {
		return fault.New(fault.Conflict,
			"The board has %d unfinished tasks, which is the limit. Close or delete some first.", maxUnfinished)
	}
	return nil
}

// changedBy returns the task that a post would close or reopen, or nil.
func changedBy(op *board.Op, p *board.Post) *task {
	if p.Request.Done == nil || p.Cited == nil || !p.Cited.Task || p.Cited.Deleted() {
		return nil
	}
	if t := get(op.Tx, p.Cited.Seq); *p.Request.Done != (t.State == wire.TaskDone) {
		return t
	}
	return nil
}

// mayClose also admits the last taker, whose status may have lapsed as it worked, and the one who closed it.
// A task for anyone is everyone's until it is taken.
func (t *task) mayClose(op *board.Op) bool {
	me := op.Caller.ActorID
	return op.Caller.Human() || t.isFor(me) || len(t.For) == 0 && t.State == wire.TaskOpen ||
		slices.Contains([]string{t.Author, t.Taker, t.Last.Actor, t.closer()}, me)
}

// closer returns who closed the task, or "" if it is not done.
func (t *task) closer() string {
	if t.State != wire.TaskDone {
		return ""
	}
	return t.DoneBy
}

func onPost(op *board.Op, p *board.Post) {
	switch t := changedBy(op, p); {
	case t == nil:
		warnOfStrayDone(op, p)
	case t.State == wire.TaskDone:
		t.State, t.DoneIn, t.DoneSeq, t.Last = t.untaken(op.Tx), 0, 0, last{}
		t.DoneBy = op.Caller.ActorID
		t.update(op.Tx, op.Caller.HandID, nil)
		updateDependents(op.Tx, t.Seq)
		if !op.Caller.Human() { // A model may fill in false for every option.
			op.Warn(wire.WarnTaskOpen, "That reopened task %d. If it is finished, reply to it with done: true.", t.Seq)
		}
	default:
		t.DoneBy, t.DoneIn = op.Caller.ActorID, p.Message.Seq
		t.finish(op, wire.TaskDone)
	}
	if p.Message.Task {
		create(op, p)
	}
}

func create(op *board.Op, p *board.Post) {
	m := p.Message
	t := &task{
		entry: entry{Seq: m.Seq, Channel: m.Channel, Author: m.Author, For: p.Named},
		Needs: slices.Compact(slices.Sorted(slices.Values(p.Request.Needs))),
	}
	t.State = t.untaken(op.Tx)
	if len(t.For) == 0 && !reachesAgent(op, p) {
		op.Warn(wire.WarnTaskUnheard, "No agent follows #%s, so none is offered task %d. "+
			"To have one take it, tag that agent in a reply.", p.Channel.Name, t.Seq)
	}
	// Those that it addresses hear of it by their words. The others need a step, with a seq of its own.
	if t.State == wire.TaskOpen && len(t.For) > 0 && !t.isFor(m.Author) {
		t.save(op.Tx)
		return
	}
	op.NextSeq()
	t.announce(op.Tx, op.Caller.HandID)
}

// reachesAgent reports whether a post addresses an agent, or is in a channel that one follows.
func reachesAgent(op *board.Op, p *board.Post) bool {
	isAgent := func(id string) bool { a := op.Actor(id); return a.Active() && !a.Human() }
	if p.Channel.Kind != store.Regular ||
		slices.ContainsFunc(p.To, func(to *board.Addressee) bool { return isAgent(to.ID) }) {
		return true
	}
	for id, state := range op.FollowStates(p.Channel.ID) {
		if state == store.Following && isAgent(id) {
			return true
		}
	}
	return false
}

// warnOfStrayDone catches a reply that says done and closes nothing: its task is done already,
// or it cites another message while a task of that chain, or of its hand, is unfinished.
func warnOfStrayDone(op *board.Op, p *board.Post) {
	if !p.Request.Closes() {
		return
	}
	if p.Cited.Task && !p.Cited.Deleted() {
		t := get(op.Tx, p.Cited.Seq)
		op.Warn(wire.WarnTaskDone, "Task %d was done already: @%s closed it in %d.",
			t.Seq, op.Actor(t.DoneBy).Handle, t.DoneIn)
	}
	if p.Cited.Flagged || p.Cited.Task {
		return
	}
	meant := slices.DeleteFunc(load(op.Tx, []int64{p.Cited.Answers, p.Cited.ReplyTo}),
		func(t *task) bool { return t.DoneSeq != 0 })
	for _, mine := range op.MyTasks() {
		if t := get(op.Tx, mine.Seq); len(meant) == 0 && op.Sees(t.Channel) {
			meant = append(meant, t)
		}
	}
	if len(meant) > 0 {
		op.Warn(wire.WarnTaskOpen, "%d is not a task, so done closed nothing. To close task %d, reply to that.",
			p.Cited.Seq, meant[len(meant)-1].Seq)
	}
}

// taken is a task as its hand's status has it.
func (t *task) taken(tx *board.Tx) store.Taken {
	return store.Taken{Seq: t.Seq, Direct: tx.Channel(t.Channel).Direct()}
}
