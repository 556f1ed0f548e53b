// Package task is the rules of tasks: messages that stay open until a reply says that they are done.
//
// A task is pending while something that it needs is unfinished, and otherwise open until one hand takes it.
// It is then part of that hand's status, and is open again when the status ends. Its words wait only while it is open.
package task

import (
	"slices"
	"time"

	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/pubsub"
	"aboard/internal/store"
	"aboard/internal/wire"
)

const (
	maxUnfinished = 5000 // of a board
	maxNeeds      = 200
	maxTaken      = 20   // by one hand
	maxNote       = 1000 // characters
	maxLosses     = 20   // that one task remembers
)

// dropped is the state of a task whose message was deleted. No answer has it.
const dropped = "dropped"

// Service has the package's operations.
type Service struct{ core *board.Core }

// New returns the service.
func New(core *board.Core) *Service { return &Service{core} }

// Feature is the package's part in the kernel's work.
func (*Service) Feature() board.Feature {
	return board.Feature{
		Name: "task",
		Tables: []store.Table{
			{Name: "tasks", NotExported: "a message has its task", NotSwept: store.History},
			{Name: "task_marks", NotExported: store.Bookkeeping, NotRedacted: store.NoText, NotSwept: store.Bounded},
		},
		Texts: []board.Texts{{
			Table: lastTexts, Mask: maskLast, Counter: func(counts *wire.Redacted) *int { return &counts.Statuses },
		}},
		CheckPost: checkPost, OnPost: onPost, OnDelete: onDelete, OnLeave: onLeave, OnRemove: onRemove,
		Describe: describe, Steps: steps, Map: mapTasks, Needs: needsPerson,
	}
}

// lastTexts is what a task keeps of the hand that last had it.
var lastTexts = &store.TextTable{
	Name: "tasks", BySeq: true, OfMessage: true,
	Writer: "last_actor", Subject: "CAST(seq AS TEXT)", Place: "channel",
	Plain: []string{"last_status", "last_note", "last_host", "last_branch", "last_worktree"},
}

func maskLast(op *board.Op, rows []store.TextRow, _ func(string) string) {
	for _, row := range rows {
		op.SaveTexts(row)
	}
	op.Edited()
}

// update saves a change of state, and tells streams and webhooks. by is the hand that needs no news of it, or "".
// mark, if not nil, records the seq of the change.
func (t *task) update(tx *board.Tx, by string, mark func(seq int64)) {
	tx.AddEvent(store.Event{Kind: wire.EventTaskUpdated, Channel: t.Channel, Messages: []int64{t.Seq}})
	if mark != nil {
		mark(tx.Seq())
	}
	t.announce(tx, by)
}

// announce saves a task as of the board's seq, and ends the waits of those to whom it is news.
func (t *task) announce(tx *board.Tx, by string) {
	t.ChangedBy = by
	if t.State == wire.TaskOpen {
		t.ReadySeq, t.ReadyAt = tx.Seq(), tx.Now
	}
	if t.StepSeq = max(t.ReadySeq, t.LeftSeq, t.LostSeq, t.DoneSeq); t.StepSeq == tx.Seq() {
		tx.MarkStep()
	}
	t.save(tx)
	tx.SuspendWords(t.Seq, t.Channel, t.State != wire.TaskOpen)
	var told []string
	switch {
	case t.State == wire.TaskDone:
		told = []string{t.Author}
	case t.State == wire.TaskOpen && len(t.For) == 0:
		told = []string{""} // Everyone.
	case t.State == wire.TaskOpen:
		told = t.For
	}
	for _, actor := range told {
		tx.Publish(pubsub.InboxChanged, actor, "")
	}
}

// untaken returns the state that the task has while it is unfinished and nobody has it.
func (t *task) untaken(tx *board.Tx) string {
	if len(t.Needs) > 0 && db.Value[bool](tx.DB,
		`SELECT EXISTS (SELECT 1 FROM tasks WHERE board = $1 AND seq = ANY($2) AND done_seq = 0)`,
		tx.BoardID, []int64(t.Needs)) {
		return wire.TaskPending
	}
	return wire.TaskOpen
}

// putBack ends a hand's having the task, and keeps what the next one should know. It leaves the hand as it is.
func (t *task) putBack(tx *board.Tx, h *store.Hand, note string) {
	t.Last = last{Actor: h.Actor, Hand: h.Name, Where: h.Where, Status: h.Status, Note: note, At: tx.Now}
	t.State, t.Taker, t.Hand, t.HandName = t.untaken(tx), "", "", ""
}

// takeAway records, at a seq, that a hand no longer has the task although it did not ask for that.
func (t *task) takeAway(tx *board.Tx, h *store.Hand, seq int64) {
	t.LostBy, t.LostSeq = append(t.LostBy[max(0, len(t.LostBy)+1-maxLosses):], loss{h.ID, seq}), seq
	tx.Publish(pubsub.InboxChanged, h.Actor, "")
}

// forgetLoss is for a hand that takes or finishes the task after all, and so needs no news of having lost it.
func (t *task) forgetLoss(hand string) {
	t.LostBy = slices.DeleteFunc(t.LostBy, func(l loss) bool { return l.Hand == hand })
}

// finish closes or drops a task as the caller, and frees those that needed it.
func (t *task) finish(op *board.Op, state string) {
	var holder *store.Hand
	if t.State == wire.TaskTaken {
		holder = op.Hand(t.Hand)
		op.RemoveFromStatus(t.Hand, t.Seq)
	}
	t.State, t.Taker, t.Hand, t.HandName = state, "", "", ""
	t.forgetLoss(op.Caller.HandID)
	t.update(op.Tx, op.Caller.HandID, func(seq int64) {
		t.DoneSeq = seq
		if holder != nil && holder.ID != op.Caller.HandID {
			t.takeAway(op.Tx, holder, seq)
		}
	})
	updateDependents(op.Tx, t.Seq)
}

// updateDependents follows a task's being finished or reopened. One that is already taken stays so.
func updateDependents(tx *board.Tx, seq int64) {
	for _, t := range listNeeding(tx, seq) {
		if state := t.untaken(tx); t.State != wire.TaskTaken && t.State != state {
			t.State = state
			t.update(tx, "", nil)
		}
	}
}

func onLeave(tx *board.Tx, h *store.Hand, asked bool) {
	for _, t := range load(tx, h.TaskSeqs()) {
		t.putBack(tx, h, "")
		t.update(tx, h.ID, func(seq int64) {
			t.LeftSeq = seq
			if !asked {
				t.takeAway(tx, h, seq)
			}
		})
	}
}

func onDelete(op *board.Op, m *store.Message) {
	if !m.Task {
		return
	}
	t := get(op.Tx, m.Seq)
	t.Last = last{}
	if t.State != wire.TaskDone {
		t.finish(op, dropped)
		return
	}
	t.State = dropped
	t.save(op.Tx)
}

// onRemove counts the tasks that nobody will be able to take. Those of an archived channel wait for its restoring,
// and so do those elsewhere that need them.
func onRemove(op *board.Op, r *board.Removal) {
	stopped := listUnfinished(op.Tx, func(e *entry) bool {
		if r.Channel != nil {
			return e.Channel == r.Channel.ID
		}
		return op.Sees(e.Channel) && (e.Taker == r.Actor.ID || slices.Equal(e.For, []string{r.Actor.ID}))
	})
	r.AddCount(len(stopped), "unfinished task")
	if r.Channel == nil {
		return // Its hands are closed, which leaves their tasks.
	}
	seqs := seqsOf(stopped)
	isStopped := func(seq int64) bool { _, found := slices.BinarySearch(seqs, seq); return found }
	elsewhere := load(op.Tx, seqsOf(listUnfinished(op.Tx, func(e *entry) bool {
		return e.State == wire.TaskPending && e.Channel != r.Channel.ID && e.isListed(op)
	})))
	dependent := slices.DeleteFunc(elsewhere, func(t *task) bool { return !slices.ContainsFunc(t.Needs, isStopped) })
	r.AddCount(len(dependent), "dependent task")
	r.Do(func() {
		for _, t := range load(op.Tx, seqs) {
			if t.State == wire.TaskTaken {
				t.release(op, "")
			}
		}
	})
}

func describe(tx *board.Tx, messages []*store.Message, details []board.Details) {
	var seqs []int64
	for _, m := range messages {
		if m.Task && !m.Deleted() {
			seqs = append(seqs, m.Seq)
		}
	}
	for _, t := range load(tx, seqs) {
		for i, m := range messages { // A run of events can have one message twice.
			if m.Seq != t.Seq {
				continue
			}
			details[i].Task = t.shape(tx)
			if t.Last.At == 0 { // Once it has been given back, it is any sibling's.
				details[i].ReservedAt = max(m.CreatedAt, t.ReadyAt)
			}
		}
	}
}

func (t *task) shape(tx *board.Tx) *wire.Task {
	handle := func(id string) string {
		if id == "" {
			return ""
		}
		return tx.Actor(id).Handle
	}
	shape := &wire.Task{
		State: t.State, Needs: t.Needs, By: handle(t.Taker), Hand: t.HandName,
		DoneBy: handle(t.closer()), DoneIn: t.DoneIn, Left: t.isLeft(tx),
	}
	for _, id := range t.For {
		shape.For = append(shape.For, handle(id))
	}
	if t.Taker != "" && tx.Actor(t.Taker).Human() {
		shape.Hand = ""
	}
	if l := t.Last; l.At != 0 {
		shape.Last = &wire.LastHand{
			By: handle(l.Actor), Hand: l.Hand, Where: l.Where, Status: l.Status, Note: l.Note,
			At: db.Time(l.At).Truncate(time.Second),
		}
	}
	return shape
}
