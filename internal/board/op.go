package board

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"aboard/internal/db"
	"aboard/internal/fault"
	"aboard/internal/store"
	"aboard/internal/wire"
)

// Op is one call by one hand.
type Op struct {
	*Tx
	Caller   Caller
	HandName string

	inbox    *store.Inbox
	skipHand bool // see SkipNewHand
	delivery
}

// delivery is what an operation leaves to be done after its body, which for a Read is in another transaction.
type delivery struct {
	warnings  []wire.Warning
	carried   []int64         // the messages whose text is in the answer
	listedSeq int64           // the answer has the statuses of the listed hands as of this seq
	listed    map[string]bool // by handle:name
	wantMap   bool
	steps     []func(*Op) error
	due       bool  // a step has something to write
	readSeq   int64 // the board's seq when the body ran
}

// View runs fn once, on a snapshot, as the caller. It never writes, and tells no news.
func (core *Core) View(ctx context.Context, c Caller, access Access, fn func(*Op) error) error {
	return core.withCaller(ctx, core.Store.Read, c, access, fn)
}

// Read runs body once, on a snapshot, to fill an answer. Only if the hand has news,
// or something else is to be delivered, does a short write follow. See Op.Deliver.
func Read[T any](ctx context.Context, core *Core, c Caller, access Access, body func(*Op, *T) error) (*T, error) {
	answer := new(T)
	var left delivery
	var answered, write bool
	err := core.afterCatchUp(ctx, core.Store.Read, c, access, func(op *Op) error {
		if err := body(op, answer); err != nil {
			return err
		}
		left = op.delivery
		answered, write = op.finishOnSnapshot(answer)
		return nil
	})
	if err == nil && write {
		err = core.withCaller(ctx, core.Store.Write, c, access, func(op *Op) error {
			op.delivery = left
			// That warning is news, which is gathered again.
			op.warnings = slices.DeleteFunc(slices.Clone(left.warnings),
				func(w wire.Warning) bool { return w.Code == wire.WarnHoldExpiring })
			return op.finish(answer)
		})
		if answered && errors.Is(err, db.ErrCannotWrite) {
			err = nil // The write would only have saved later work, so a full disk does not fail the read.
		}
	}
	if err != nil {
		return nil, err
	}
	return answer, nil
}

// Write runs body in the writer to fill an answer. Its changes and the hand's news share one commit.
// If body returns an error, nothing is kept.
func Write[T any](ctx context.Context, core *Core, c Caller, access Access, body func(*Op, *T) error) (*T, error) {
	var answer *T
	err := core.afterCatchUp(ctx, core.Store.Write, c, access, func(op *Op) error {
		answer = new(T)
		if err := body(op, answer); err != nil {
			return err
		}
		return op.finish(answer)
	})
	if err != nil {
		return nil, err
	}
	return answer, nil
}

// Update is Write with no answer, and so with no news.
func (core *Core) Update(ctx context.Context, c Caller, access Access, fn func(*Op) error) error {
	_, err := Write(ctx, core, c, access, func(op *Op, _ *struct{}) error { return fn(op) })
	return err
}

var errFarBehind = errors.New("the hand has to catch up first")

// afterCatchUp is withCaller, but first has a hand that is far behind collect its words in short writes.
func (core *Core) afterCatchUp(ctx context.Context, run runner, c Caller, access Access, fn func(*Op) error) error {
	err := core.withCaller(ctx, run, c, access, func(op *Op) error {
		if op.Inbox().FarBehind() {
			return errFarBehind
		}
		return fn(op)
	})
	if !errors.Is(err, errFarBehind) {
		return err
	}
	for behind := true; behind; {
		err := core.withCaller(ctx, core.Store.Write, c, access, func(op *Op) error {
			op.Inbox().CatchUp()
			behind = op.Inbox().FarBehind()
			return nil
		})
		if errors.Is(err, db.ErrCannotWrite) {
			break
		}
		if err != nil {
			return err
		}
	}
	return core.withCaller(ctx, run, c, access, fn)
}

// withCaller checks the caller and finds its hand. It writes nothing, so that a refusal has nothing to undo.
func (core *Core) withCaller(ctx context.Context, run runner, c Caller, access Access, fn func(*Op) error) error {
	if err := access(c); err != nil {
		return err
	}
	ctx = db.OnBehalfOf(ctx, c.BoardID, c.ActorID)
	var wasStored, isStored bool
	err := core.withBoard(ctx, run, c.BoardID, func(tx *Tx) error {
		if !tx.Admits(c) {
			return ErrUnauthorized()
		}
		op := &Op{Tx: tx, Caller: c, delivery: delivery{readSeq: tx.StartSeq}}
		if c.admin && !op.Me().Admin() {
			return fault.New(fault.Forbidden,
				"You have just been made a member, and are no longer an admin of this board.")
		}
		op.Viewer = c.Viewer()
		op.findHand()
		wasStored = !op.handIsNew()
		err := fn(op)
		isStored = !op.handIsNew()
		return err
	})
	if !c.waiting && (wasStored || isStored && err == nil) {
		core.Store.Touch(c.HandID)
	}
	return err
}

// finishOnSnapshot ends an answer without writing, if it can. It also reports whether a write should follow.
func (op *Op) finishOnSnapshot(answer any) (answered, write bool) {
	write = op.unsavedHand != nil || op.due || op.Me().Pending
	tailed, ok := answer.(wire.Answer)
	if ok && !write && op.Viewer.Reads {
		write = op.Inbox().Stale() || slices.ContainsFunc(op.Inbox().Among(op.carried), (*store.Word).Unshown)
	}
	if write && (op.due || !op.Caller.quiet) {
		return false, true
	}
	if !ok {
		return true, write
	}
	news := op.gatherNews()
	*tailed.End() = news.Tail
	write = write || news.needsSaving() || op.Viewer.Reads && op.Inbox().NeedsRecount()
	return op.Caller.quiet || !news.needsSaving(), write
}

// finish ends an answer in the writer.
func (op *Op) finish(answer any) error {
	tailed, ok := answer.(wire.Answer)
	if !op.skipHand {
		op.saveHand()
		if ok && op.Viewer.Reads {
			op.OpenInbox().Show(op.Inbox().Among(op.carried))
		}
	}
	for _, step := range op.steps {
		if err := step(op); err != nil {
			return err
		}
	}
	if ok {
		news := op.gatherNews()
		op.saveNews(news)
		*tailed.End() = news.Tail
	}
	if me := op.Me(); me.Pending {
		op.AcceptInvitation(me)
	}
	return nil
}

// Deliver has step run in the writer after the body of a Read, to record what the answer has shown.
// due says that it has something to write. Otherwise it runs only if the call enters the writer anyway.
func (op *Op) Deliver(due bool, step func(*Op) error) {
	op.steps = append(op.steps, step)
	op.due = op.due || due
}

// SkipNewHand leaves the caller's hand unstored if it is new. The call must then tell no news.
func (op *Op) SkipNewHand() { op.skipHand = op.handIsNew() }

// Me returns the caller's actor.
func (op *Op) Me() *store.Actor { return op.Actor(op.Caller.ActorID) }

// MarksAsShown reports whether what the answer carries counts as shown to the hand.
func (op *Op) MarksAsShown() bool { return !op.Caller.quiet && op.Viewer.Reads }

// Carry says that the answer holds these messages in full. The words among them
// then count as shown, and the hand's news repeats none of them.
func (op *Op) Carry(messages ...*store.Message) {
	if op.MarksAsShown() {
		op.carried = append(op.carried, store.MessageSeqs(messages)...)
	}
}

// CarryStatuses says that the answer has the statuses of these hands, so that the hand's news repeats none of them.
func (op *Op) CarryStatuses(hands map[string]bool) { op.listedSeq, op.listed = op.Seq(), hands }

// AddMap ends the answer with the map, although the hand has had it.
func (op *Op) AddMap() { op.wantMap = true }

// Warn adds a warning to the answer, unless it has the same one.
func (op *Op) Warn(code, format string, args ...any) {
	warning := wire.Warning{Code: code, Detail: fmt.Sprintf(format, args...)}
	if !slices.Contains(op.warnings, warning) {
		op.warnings = append(op.warnings, warning)
	}
}

// maxTagWarnings keeps a pasted log full of @names from flooding the answer.
const maxTagWarnings = 10

// WarnOfTag is Warn for what each tag of a post can cause. It stops at a few.
func (op *Op) WarnOfTag(code, format string, args ...any) {
	if len(op.warnings) < maxTagWarnings {
		op.Warn(code, format, args...)
	}
}

// Audit records what the caller did. The target is a name or an id, never free text.
func (op *Op) Audit(action, target string) {
	op.AddAuditEntry(op.Caller.ActorID, action, target)
	op.Edited()
}

// AcceptInvitation records that an invited person has come.
func (tx *Tx) AcceptInvitation(a *store.Actor) {
	a.Pending, a.Invitation = false, store.Invitation{}
	tx.SaveActor(a)
	tx.AddEvent(store.Event{Kind: wire.EventActorJoined, Actor: a.ID})
}
