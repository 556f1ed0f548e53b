// Package wake decides which of an agent's idle sessions starts a turn, so that one message does not wake them all.
//
// Every session's inbox wait ends as usual. Before it starts a turn, a session asks here. The first to ask
// is granted the message, and the others get it only if that one does nothing with it.
// What no session takes is given to a hand that is on call, which starts one.
package wake

import (
	"context"
	"slices"
	"time"

	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/fault"
	"aboard/internal/store"
	"aboard/internal/wire"
)

const (
	// patience is how long a woken hand has to deal with a message, unless its turn ends first.
	patience = 2 * time.Minute
	keepFor  = 24 * time.Hour
	maxSeqs  = 400
)

// Service has the package's operations.
type Service struct{ core *board.Core }

// New returns the service.
func New(core *board.Core) *Service { return &Service{core} }

// Feature is the package's part in the kernel's work.
func (*Service) Feature() board.Feature {
	return board.Feature{
		Name: "wake",
		Tables: []store.Table{
			{Name: "wakes", NotExported: store.Bookkeeping, NotRedacted: store.NoText},
			{Name: "runs", NotExported: store.Bookkeeping, NotRedacted: store.NoText, NotSwept: "it stops a restart"},
		},
		Sweeps: []board.Sweep{{Tables: []string{"wakes"}, Global: func(g *store.GlobalTx) {
			g.DB.DeleteSome("wakes", "actor, message", "at < $1", g.Now-keepFor.Microseconds())
		}}},
	}
}

// grant is a row of wakes: the hand that was last woken for a message.
type grant struct {
	Hand    string
	Seq, At int64
	Passed  bool
}

// Fields lists the columns' destinations.
func (g *grant) Fields() []any { return []any{&g.Hand, &g.Seq, &g.At, &g.Passed} }

type verdict int

const (
	needsNoTurn verdict = iota
	later
	// always is for news that concerns this hand whatever its siblings do.
	always
	// first is for news that goes to the first hand that asks.
	first
)

// reason is a word or a step that could start a turn.
type reason struct {
	seq     int64
	message int64 // what it is about
	toTake  bool  // that is an open task
	verdict verdict
}

const whereUnpassed = ` WHERE actor = $1 AND hand = $2 AND NOT passed`

// Ask answers a session that is about to start a turn, or whose turn has ended. It moves no cursor.
func (s *Service) Ask(ctx context.Context, c board.Caller, asked wire.Wake) (*wire.Woken, error) {
	return board.Read(ctx, s.core, c.Quiet(), board.Readers, func(op *board.Op, answer *wire.Woken) error {
		if len(asked.Seqs) > maxSeqs {
			return fault.New(fault.Invalid, "seqs has %d items, and the limit is %d.", len(asked.Seqs), maxSeqs)
		}
		passes := asked.Pass &&
			db.Value[bool](op.DB, `SELECT EXISTS (SELECT 1 FROM wakes`+whereUnpassed+`)`, c.ActorID, c.HandID)
		op.Deliver(len(decide(op, asked.Seqs, answer)) > 0 || passes, func(op *board.Op) error {
			if passes {
				op.DB.Exec(`UPDATE wakes SET passed = TRUE`+whereUnpassed, c.ActorID, c.HandID)
			}
			for _, message := range decide(op, asked.Seqs, answer) {
				op.DB.Exec(`INSERT INTO wakes (actor, message, hand, seq, at, passed) VALUES ($1, $2, $3, $4, $5, FALSE)
					ON CONFLICT (actor, message) DO UPDATE SET hand = $3, seq = $4, at = $5, passed = FALSE`,
					c.ActorID, message, c.HandID, op.Seq(), op.Now)
			}
			return nil
		})
		return nil
	})
}

// decide fills the answer, and returns the messages to record as this hand's.
// A hand is granted one open task at a time, so that several tasks wake several sessions.
func decide(op *board.Op, seqs []int64, answer *wire.Woken) (granted []int64) {
	answer.Granted, answer.Later = []int64{}, []int64{}
	var task int64
	for _, r := range reasons(op, seqs) {
		if r.verdict == first && (isAnothers(op, r) || getRun(op, r.message).underWay(op) ||
			r.toTake && task != 0 && task != r.message) {
			r.verdict = later
		}
		switch r.verdict {
		case first:
			granted = append(granted, r.message)
			if r.toTake {
				task = r.message
			}
			answer.Granted = append(answer.Granted, r.seq)
		case always:
			answer.Granted = append(answer.Granted, r.seq)
		case later:
			answer.Later = append(answer.Later, r.seq)
		case needsNoTurn:
		}
	}
	return granted
}

func grantFor(op *board.Op, r reason) *grant {
	return db.One[grant](op.DB, `SELECT hand, seq, at, passed FROM wakes
		WHERE actor = $1 AND message = $2 AND seq >= $3`, op.Caller.ActorID, r.message, r.seq)
}

// isAnothers reports whether a sibling was woken for this, and may yet deal with it.
func isAnothers(op *board.Op, r reason) bool {
	g := grantFor(op, r)
	if g == nil || g.Hand == op.Caller.HandID || g.Passed || op.Now-g.At >= patience.Microseconds() {
		return false
	}
	h := op.Hand(g.Hand)
	return h != nil && !h.Closed
}

func reasons(op *board.Op, seqs []int64) (all []reason) {
	words := slices.DeleteFunc(op.Inbox().Among(seqs), func(w *store.Word) bool { return !w.Waits() })
	slices.SortFunc(words, func(a, b *store.Word) int { return int(a.Seq - b.Seq) })
	for i, m := range op.MessagesOf(words) {
		all = append(all, reason{m.Seq, m.Seq, m.Task, ofWord(op, words[i], m)})
	}
	for _, step := range op.InboxSteps(0) {
		if slices.Contains(seqs, step.Seq) {
			r := reason{seq: step.Seq, message: step.Task, toTake: step.Kind == wire.StepReady}
			r.verdict = ofStep(op, step, r)
			all = append(all, r)
		}
	}
	return all
}

func ofWord(op *board.Op, w *store.Word, m *store.Message) verdict {
	switch {
	case w.AimedAt(op.HandName), op.IsPauseCommand(m):
		return always
	case w.Handled && !m.Task: // A task is dealt with only by taking it.
		return needsNoTurn
	case op.LeftToSibling(w):
		return later
	}
	return first
}

func ofStep(op *board.Op, step wire.Step, r reason) verdict {
	switch step.Kind {
	case wire.StepReady:
		return first
	case wire.StepDone:
		return ofDone(op, r)
	}
	return always
}

// ofDone prefers the hand that posted the task, since that is the one which waits for it.
func ofDone(op *board.Op, r reason) verdict {
	wasTold := func(hand string) bool { return op.Cursors(hand).ToldSeq >= r.seq }
	m, g := op.Message(r.message), grantFor(op, r)
	author := op.Hand(m.Hand)
	switch {
	case m.Hand == op.Caller.HandID || m.Author != op.Caller.ActorID:
		return always
	case author != nil && wasTold(author.ID), g != nil && wasTold(g.Hand):
		return needsNoTurn
	case author != nil && op.Online().HandLive(author):
		return later
	}
	return first
}
