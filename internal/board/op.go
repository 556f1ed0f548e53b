package board

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"aboard/internal/board/actor"
	"aboard/internal/board/auth"
	"aboard/internal/board/channel"
	"aboard/internal/board/event"
	"aboard/internal/board/hand"
	"aboard/internal/board/inbox"
	"aboard/internal/board/ledger"
	"aboard/internal/db"
	"aboard/internal/fault"
	"aboard/internal/presence"
	"aboard/internal/wire"
)

// scene is one board at one moment of one transaction, through one viewer's eyes.
type scene struct {
	core   *Core
	tx     *db.Tx
	board  *ledger.Board
	now    int64
	start  int64 // the board's seq before this operation
	viewer channel.Viewer
	hand   *hand.Hand // the caller's, if there is one

	present *presence.Crowd
}

// stage runs fn on a board, and has readers woken if it gave out a seq.
// It must make the first query of a read, so that the snapshot is no older than what the node knows.
func (core *Core) stage(tx *db.Tx, boardID string, fn func(*scene) error) error {
	known := core.reached.get(boardID)
	b := ledger.Get(tx, boardID)
	if b == nil {
		return errUnauthorized()
	}
	s, found := &scene{core: core, tx: tx, board: b, now: core.micros()}, b.Seq
	if found < known {
		s.reset(known)
	} else if found > known && !tx.Writing() {
		core.reached.raise(boardID, found)
	}
	s.start = b.Seq
	err := fn(s)
	if err == nil && b.Seq != found {
		tx.BeforeCommit(changedKey(boardID), func() { s.signal(boardChanged, "", strconv.FormatInt(b.Seq, 10)) })
	}
	return err
}

type changedKey string

// watch runs fn on a snapshot of a board, with no caller.
func (core *Core) watch(ctx context.Context, boardID string, fn func(*scene) error) error {
	return core.store.Try(ctx, boardID, func(tx *db.Tx) error { return core.stage(tx, boardID, fn) })
}

func (s *scene) crowd() *presence.Crowd {
	if s.present == nil {
		s.present = s.core.presence.Look(s.tx, s.board.ID, s.now)
	}
	return s.present
}

func (s *scene) actor(id string) *actor.Actor { return actor.Get(s.board, id) }

func (s *scene) channel(id string) *channel.Channel { return channel.Get(s.board, id) }

func (s *scene) emit(e event.Event) { event.Append(s.board, e, s.now) }

// op is one call by one hand.
type op struct {
	*scene
	caller Caller
	me     *actor.Actor

	words    *inbox.Box
	carried  []int64 // the messages whose text is in the answer
	listed   bool    // every status is in the answer
	wantMap  bool
	warnings []wire.Warning

	// Either of these keeps what the call wrote, and gives no tail, so that no cursor moves.
	unanswered bool
	refusal    error
	// readOnly leaves the caller's hand as it is stored: it is not saved, and collects no words.
	readOnly bool
}

// A gate says who may make a call.
type gate func(Caller) error

func anyone(Caller) error { return nil }

func readers(c Caller) error { return c.need(auth.Read) }

func posters(c Caller) error { return c.need(auth.Post) }

func people(c Caller) error {
	if !c.Human() {
		return fault.New(fault.PersonRequired, "Only a signed-in person can do that, whatever scopes a token has. Ask your human.")
	}
	return nil
}

func admins(c Caller) error {
	if c.Human() && !c.admin {
		return fault.New(fault.Forbidden, "Only an admin of this board can do that.")
	}
	return people(c)
}

func (c Caller) need(scope string) error {
	if !c.scopes.Has(scope) {
		return fault.New(fault.MissingScope, "This token lacks the %s scope. Ask an admin for one that has it.", scope)
	}
	return nil
}

type answer[T any] interface {
	*T
	wire.Answer
}

// look runs an operation that changes nothing but the caller's own hand. It starts on a snapshot,
// and runs again in the writer only if it has something to write, such as a cursor.
//
// With since off those writes only save later work, so the read goes on without them if the disk is full.
func look[T any, A answer[T]](ctx context.Context, core *Core, c Caller, who gate, fn func(*op, A) error) (*T, error) {
	result, err := perform(ctx, core, core.store.Try, c, who, fn)
	if !c.quiet || !errors.Is(err, db.ErrCannotWrite) {
		return result, err
	}
	return perform(ctx, core, core.store.Try, c, who, func(o *op, answer A) error {
		o.readOnly = true
		return fn(o, answer)
	})
}

// act runs an operation in the writer. It and its tail share one commit.
func act[T any, A answer[T]](ctx context.Context, core *Core, c Caller, who gate, fn func(*op, A) error) (*T, error) {
	return perform(ctx, core, core.store.Write, c, who, fn)
}

type runner func(context.Context, string, func(*db.Tx) error) error

func perform[T any, A answer[T]](ctx context.Context, core *Core, run runner, c Caller, who gate, fn func(*op, A) error) (*T, error) {
	if err := who(c); err != nil {
		return nil, err
	}
	var result *T
	var o *op
	err := run(ctx, c.BoardID, func(tx *db.Tx) error {
		return core.stage(tx, c.BoardID, func(s *scene) error {
			result, o = new(T), &op{scene: s, caller: c}
			if err := o.begin(); err != nil {
				return err
			}
			if err := fn(o, result); err != nil {
				return err
			}
			if !o.unanswered && o.refusal == nil {
				*A(result).End() = o.tail()
			}
			o.end()
			return nil
		})
	})
	if o != nil && o.hand != nil && !c.lingering && (err == nil || !o.hand.Fresh()) {
		core.seen.Touch(o.hand.ID, o.now)
	}
	if err != nil {
		return nil, err
	}
	if o.refusal != nil {
		return nil, o.refusal
	}
	return result, nil
}

// admits reports whether a caller still has its access.
func (s *scene) admits(c Caller) bool {
	a := s.actor(c.ActorID)
	return a != nil && a.Active() && c.stillValid(s.board, s.now)
}

// begin finds the caller and its hand. It writes nothing, so that a refusal has nothing to undo.
func (o *op) begin() error {
	o.me = o.actor(o.caller.ActorID)
	if !o.admits(o.caller) {
		return errUnauthorized()
	}
	if o.caller.admin && !o.me.Admin() {
		return fault.New(fault.Forbidden, "You have just been made a member, and are no longer an admin of this board.")
	}
	o.viewer = o.caller.viewer()
	o.takeHand()
	return nil
}

func (o *op) end() {
	if o.readOnly {
		return
	}
	if o.hand.Fresh() {
		o.box() // It is told the words that no hand has handled by now.
		o.signal(presenceChanged, o.me.ID, "")
	}
	o.hand.Save(o.board)
	if o.me.Pending {
		o.arrive(new(*o.actor(o.me.ID))) // The operation may have changed it.
	}
}

// box returns the hand's words.
func (o *op) box() *inbox.Box {
	switch {
	case o.words != nil:
	case o.readOnly:
		o.words = inbox.Peek(o.board, o.hand, o.viewer.Threads)
	default:
		if o.hand.Fresh() {
			o.makeRoom()
		}
		o.words = inbox.Open(o.board, o.hand, o.start, o.viewer.Threads)
		o.words.Serve(o.caller.call)
	}
	return o.words
}

// heeded reports whether what the answer carries counts as shown.
func (o *op) heeded() bool { return !o.caller.quiet && o.viewer.Reads }

func (o *op) warn(code, format string, args ...any) {
	warning := wire.Warning{Code: code, Detail: fmt.Sprintf(format, args...)}
	if !slices.Contains(o.warnings, warning) {
		o.warnings = append(o.warnings, warning)
	}
}

// audit records what the caller did. The target is a name or an id, never free text.
func (o *op) audit(action, target string) {
	event.Audit(o.board, o.me.ID, action, target, o.now)
	o.edited()
}
