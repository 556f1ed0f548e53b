package task

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"aboard/internal/board"
	"aboard/internal/fault"
	"aboard/internal/input"
	"aboard/internal/retry"
	"aboard/internal/wire"
)

// workers admits a caller that can read a task and answer it.
func workers(c board.Caller) error {
	if err := board.Readers(c); err != nil {
		return err
	}
	return board.Posters(c)
}

// once runs a call that takes or releases a task. A repeat with the same Idempotency-Key only gives that task again.
func (s *Service) once(
	ctx context.Context, c board.Caller, key string, request any, do func(*board.Op) (*task, error),
) (*wire.OneTask, error) {
	return board.Write(ctx, s.core, c, workers, func(op *board.Op, answer *wire.OneTask) error {
		attempt, err := retry.Begin(op, key, []any{c.HandID, request})
		if err != nil {
			return err
		}
		if attempt.Made == "" {
			t, err := do(op)
			if t == nil {
				return err
			}
			attempt.Made = strconv.FormatInt(t.Seq, 10)
			attempt.Record(attempt.Made)
		}
		m, err := op.FindMessage(attempt.Made)
		if err == nil {
			op.Carry(m)
			answer.Task = new(op.ShapeMessage(m))
		}
		return err
	})
}

// Take gives a task to the caller's hand. key is the call's Idempotency-Key, or "".
func (s *Service) Take(ctx context.Context, c board.Caller, asked wire.TakeTask, key string) (*wire.OneTask, error) {
	return s.once(ctx, c, key, []any{"take", asked}, func(op *board.Op) (t *task, err error) {
		if asked.Seq == "" {
			t = next(op, func(*entry) bool { return false })
		} else if t, err = find(op, asked.Seq); err == nil && t.Hand == c.HandID {
			warnIfShared(op) // Another caller may have taken it.
			return t, nil
		}
		if t == nil {
			return nil, err
		}
		if err := t.checkTake(op); err != nil {
			return nil, err
		}
		t.take(op)
		if asked.Seq == "" && t.callerHadLast(op) {
			warnOfRepeat(op, t)
		}
		return t, nil
	})
}

// find returns the task that a caller named.
func find(op *board.Op, ref wire.Ref) (*task, error) {
	m, err := op.FindMessage(string(ref))
	if err != nil {
		return nil, err
	}
	if _, err := op.FindReadable(m.Channel); err != nil {
		return nil, err
	}
	if m.Deleted() {
		return nil, fault.New(fault.NotFound, "Message %d was deleted.", m.Seq)
	}
	if !m.Task {
		return nil, fault.New(fault.NotFound, "Message %d is not a task.", m.Seq)
	}
	return get(op.Tx, m.Seq), nil
}

// next returns the oldest open task that is for the caller, or else for anyone in a channel that it follows, or nil.
// It passes over those that skip matches.
func next(op *board.Op, skip func(*entry) bool) *task {
	var forAnyone *entry
	isOffered := offered(op)
	own := scanBySeq(op.Tx, false, 0, 1, func(e *entry) bool {
		if e.State != wire.TaskOpen || len(e.For) == 0 && forAnyone != nil || !e.isListed(op) || !isOffered(e) ||
			skip(e) {
			return false
		}
		if len(e.For) == 0 {
			forAnyone = e
			return false
		}
		return !op.MessageLeftToSibling(e.Seq)
	})
	switch {
	case own != nil:
		return get(op.Tx, own[0].Seq)
	case forAnyone != nil:
		return get(op.Tx, forAnyone.Seq)
	}
	return nil
}

// warnOfRepeat keeps a hand that cannot finish the oldest task from taking and releasing it for ever.
func warnOfRepeat(op *board.Op, t *task) {
	then := "stop: there is no other that is new to you"
	if other := next(op, func(e *entry) bool { return e.callerHadLast(op) }); other != nil {
		then = fmt.Sprintf("take task %d by its seq", other.Seq)
	}
	op.Warn(wire.WarnTaskAgain, "You had task %d before. If you cannot finish it, release it and %s.", t.Seq, then)
}

// Offer is an open task that the caller could take.
type Offer struct {
	Seq     int64
	Channel string
	// ReadySeq and ReadyAt say when it last became open, and are 0 if it has been so since it was posted.
	ReadySeq, ReadyAt int64
}

// Offers lists the tasks that Take chooses from, in its order, if trusted actors posted them and last reopened them.
func Offers(op *board.Op, trusts func(id string) bool) []Offer {
	var own, forAnyone []Offer
	isOffered := offered(op)
	for _, e := range listUnfinished(op.Tx, func(e *entry) bool {
		return e.State == wire.TaskOpen && trusts(e.Author) && (e.DoneBy == "" || trusts(e.DoneBy)) &&
			e.isListed(op) && isOffered(e)
	}) {
		if offer := (Offer{e.Seq, e.Channel, e.ReadySeq, e.ReadyAt}); len(e.For) > 0 {
			own = append(own, offer)
		} else {
			forAnyone = append(forAnyone, offer)
		}
	}
	return append(own, forAnyone...)
}

func (t *task) checkTake(op *board.Op) error {
	switch c := op.Channel(t.Channel); {
	case t.State == wire.TaskTaken:
		return t.errHeld(op, "Take another task.")
	case t.State == wire.TaskDone:
		return fault.New(fault.Conflict,
			"Task %d is done, by @%s. A reply with done: false reopens it.", t.Seq, op.Actor(t.DoneBy).Handle)
	case c.Archived():
		return board.ErrArchived(c)
	case t.State == wire.TaskPending:
		return t.errPending(op)
	case !t.isFor(op.Caller.ActorID) && !op.Caller.Human() && len(t.stillFor(op.Tx)) > 0:
		return fault.New(fault.Forbidden,
			"Task %d is for @%s. Take another task.", t.Seq, strings.Join(t.stillFor(op.Tx), " or @"))
	case len(op.MyTasks()) >= maxTaken:
		return fault.New(fault.Conflict,
			"This hand has %d tasks, which is the limit. Finish or release one first.", maxTaken)
	}
	return nil
}

func (t *task) errPending(op *board.Op) error {
	first := slices.DeleteFunc(load(op.Tx, t.Needs), func(need *task) bool { return need.DoneSeq != 0 })
	if err := checkNotArchived(op, first, fault.Conflict); err != nil {
		return err
	}
	return fault.New(fault.Conflict, "Task %d is pending: it needs %d, which is not done. "+
		"An inbox wait ends when it is ready.", t.Seq, first[0].Seq)
}

func (t *task) errHeld(op *board.Op, advice string) error {
	return op.ErrHeld(fmt.Sprint("task ", t.Seq), t.Hand, advice)
}

func warnIfShared(op *board.Op) {
	if op.Caller.SharesHand() {
		op.Warn(wire.WarnSharedHand, "This is your default hand, so every caller that names no hand "+
			"shares this task. Send X-Aboard-Hand to have it alone.")
	}
}

func (t *task) take(op *board.Op) {
	c := op.Caller
	warnIfShared(op)
	op.OpenInbox().Handle(op.Inbox().Among([]int64{t.Seq}))
	op.AddToStatus(t.taken(op.Tx))
	t.State, t.Taker, t.Hand, t.HandName = wire.TaskTaken, c.ActorID, c.HandID, op.HandName
	t.forgetLoss(c.HandID)
	t.update(op.Tx, c.HandID, nil)
}

// Release gives back a task that the caller's hand has taken. A person can release any.
func (s *Service) Release(
	ctx context.Context, c board.Caller, asked wire.ReleaseTask, key string,
) (*wire.OneTask, error) {
	return s.once(ctx, c, key, []any{"release", asked}, func(op *board.Op) (*task, error) {
		note, err := checkRelease(asked)
		if err != nil {
			return nil, err
		}
		t, err := find(op, asked.Seq)
		switch {
		case err != nil:
			return nil, err
		case t.State != wire.TaskTaken:
			return nil, fault.New(fault.Conflict, "Task %d is %s, so there is nothing to release.", t.Seq, t.State)
		case t.Hand != c.HandID && !c.Human():
			return nil, t.errHeld(op, "Only that hand, or a person, can release it.")
		case t.Hand != c.HandID && note != "":
			return nil, fault.New(fault.Invalid,
				"A note is the taker's own words. Leave it out, and reply to the task.")
		}
		t.release(op, note)
		return t, nil
	})
}

func checkRelease(asked wire.ReleaseTask) (note string, err error) {
	note = strings.TrimSpace(asked.Note)
	switch length := utf8.RuneCountInString(note); {
	case asked.Seq == "":
		return "", fault.New(fault.Invalid, "Give the seq of the task to release.")
	case length > maxNote:
		return "", fault.New(fault.Invalid,
			"note has %d characters, and the limit is 1,000. Put the rest in a reply to the task.", length)
	}
	return note, input.Text("note", note)
}

func (t *task) release(op *board.Op, note string) {
	h := op.Hand(t.Hand)
	op.RemoveFromStatus(h.ID, t.Seq)
	t.putBack(op.Tx, h, note)
	t.update(op.Tx, h.ID, func(seq int64) {
		if h.ID != op.Caller.HandID {
			t.takeAway(op.Tx, h, seq)
		}
	})
}
