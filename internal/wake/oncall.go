package wake

import (
	"context"
	"slices"
	"time"

	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/fault"
	"aboard/internal/handle"
	"aboard/internal/store"
	"aboard/internal/task"
	"aboard/internal/wire"
)

const (
	// maxStarts is how many sessions one message can start. A second needs news, or a first that was cut off.
	maxStarts = 2
	// idleGrace is how long an idle session has to ask for a message. One in a turn gets the whole patience.
	idleGrace = 5 * time.Second
	// reconnectGrace is how long a new run counts while its hand is not connected.
	reconnectGrace = 30 * time.Second
	// followUpWithin is how soon the next message of a thread must come, to follow up without citing.
	followUpWithin = time.Hour
	maxFrom        = 100
	wordsPage      = 50
)

// The states of a run.
const (
	running = "running"
	ended   = "ended"
	failed  = "failed"
)

// run is a row of runs. The migration describes its columns.
type run struct {
	Message         int64
	Runner, Channel string
	Seq, At, Starts int64
	State           string
}

const selectRuns = `SELECT message, runner, channel, seq, at, starts, state FROM runs `

// Fields lists the columns' destinations.
func (r *run) Fields() []any {
	return []any{&r.Message, &r.Runner, &r.Channel, &r.Seq, &r.At, &r.Starts, &r.State}
}

func getRun(op *board.Op, message int64) *run {
	return db.One[run](op.DB, selectRuns+`WHERE actor = $1 AND message = $2`, op.Caller.ActorID, message)
}

// underWay reports whether a run, which may be nil, has a hand that is still at it.
func (r *run) underWay(op *board.Op) bool {
	if r == nil || r.State != running {
		return false
	}
	h := op.Hand(r.Runner)
	return r.Runner == op.Caller.HandID || h != nil && !h.Closed &&
		(op.Online().OnCall(h.Actor, h.ID) || op.Now-max(r.At, op.HandLastSeen(h)) < reconnectGrace.Microseconds())
}

// chooser finds the next message for a hand that is on call.
type chooser struct {
	*board.Op
	asked wire.NextRun
	// authors may start it, or anyone if that is nil. So may webhooks, whoever made them, if that is set.
	authors  []string
	webhooks bool
	grace    time.Duration
	running  []*run
	later    bool
}

// NextRun gives a hand that is on call the next message to start a session for. It moves no cursor.
func (s *Service) NextRun(ctx context.Context, c board.Caller, asked wire.NextRun) (*wire.NextRunAnswer, error) {
	return board.Read(ctx, s.core, c.Quiet(), board.Agents, func(op *board.Op, answer *wire.NextRunAnswer) error {
		if len(asked.From) > maxFrom || len(asked.Running) > maxSeqs {
			return fault.New(fault.Invalid, "from takes at most %d names, and running %d seqs.", maxFrom, maxSeqs)
		}
		choose := func(op *board.Op) *store.Message {
			ch := newChooser(op, asked)
			m := ch.next()
			answer.Run, answer.Later = nil, m == nil && ch.later
			return m
		}
		op.Deliver(choose(op) != nil, func(op *board.Op) error {
			if m := choose(op); m != nil {
				answer.Run = start(op, m)
			}
			return nil
		})
		return nil
	})
}

func newChooser(op *board.Op, asked wire.NextRun) *chooser {
	ch, owner := &chooser{Op: op, asked: asked}, op.Me().Sponsor
	for _, a := range op.ListActors() {
		if a.ID == owner || !a.Human() && a.Sponsor == owner {
			ch.authors = append(ch.authors, a.ID)
		}
	}
	anyone := false
	for _, name := range asked.From {
		switch a := op.ActorNamed(handle.FoldActor(name)); {
		case name == wire.FromAnyone:
			anyone = true
		case name == wire.FromWebhooks:
			ch.webhooks = true
		case a != nil:
			ch.authors = append(ch.authors, a.ID)
		default:
			op.WarnOfTag(wire.WarnUnknownHandle, "from has %.48q, which is nobody on the board.", name)
		}
	}
	if anyone {
		ch.authors = nil
	}
	for _, h := range op.ListHands(op.Caller.ActorID) {
		if h.Closed || !op.Online().HandLive(h) || op.Online().OnCall(h.Actor, h.ID) {
			continue
		}
		if ch.grace = max(ch.grace, idleGrace); h.Activity == wire.ActivityWorking {
			ch.grace = patience
		}
	}
	ch.running = slices.DeleteFunc(
		db.All[run](op.DB, selectRuns+`WHERE actor = $1 AND state = 'running'`, op.Caller.ActorID),
		func(r *run) bool { return !r.underWay(op) })
	return ch
}

func (ch *chooser) trusts(author string) bool {
	return ch.authors == nil || slices.Contains(ch.authors, author)
}

func (ch *chooser) next() *store.Message {
	if ch.Paused() != nil {
		return nil
	}
	// The answer that gave this hand a run may have been lost.
	for _, r := range ch.running {
		if r.Runner == ch.Caller.HandID && !slices.Contains(ch.asked.Running, r.Message) {
			return ch.Message(r.Message)
		}
	}
	if m := ch.nextWord(); m != nil {
		return m
	}
	for _, offer := range task.Offers(ch.Op, ch.trusts) {
		if m := ch.Message(offer.Seq); ch.isDue(m, max(offer.ReadySeq, m.Seq), max(offer.ReadyAt, m.CreatedAt)) {
			return m
		}
	}
	return nil
}

func (ch *chooser) nextWord() *store.Message {
	authors := ch.authors
	if ch.webhooks {
		authors = nil
	}
	for after := int64(0); ; {
		words := ch.ListUnhandled(ch.Caller.ActorID, authors, after, wordsPage)
		for _, m := range ch.MessagesOf(words) {
			after = m.Seq
			allowed := ch.trusts(m.Author)
			if m.Via == store.ViaWebhook {
				allowed = ch.webhooks
			}
			switch {
			case !allowed || !ch.Sees(m.Channel) || ch.IsPauseCommand(m):
			case slices.ContainsFunc(ch.running, func(r *run) bool { return r.Channel == m.Channel }):
				// A session that is at work in that channel will see it, or is the one to resume for it.
			case ch.isDue(m, m.Seq, m.CreatedAt):
				return m
			}
		}
		if len(words) < wordsPage {
			return nil
		}
	}
}

// isDue reports whether a message should start a session now, for its news at a seq and a time.
func (ch *chooser) isDue(m *store.Message, seq, at int64) bool {
	r := getRun(ch.Op, m.Seq)
	if r != nil && (r.underWay(ch.Op) || r.State == failed || r.Starts >= maxStarts ||
		r.State == ended && seq <= r.Seq) {
		return false
	}
	if ch.grace > 0 && ch.Now-at < ch.grace.Microseconds() || isAnothers(ch.Op, reason{seq: seq, message: m.Seq}) ||
		ch.MessageLeftToSibling(m.Seq) {
		ch.later = true
		return false
	}
	return true
}

func start(op *board.Op, m *store.Message) *wire.Run {
	if r := getRun(op, m.Seq); r == nil || r.State != running || r.Runner != op.Caller.HandID {
		op.DB.Exec(`INSERT INTO runs (actor, message, runner, channel, seq, at, starts, state)
			VALUES ($1, $2, $3, $4, $5, $6, 1, 'running') ON CONFLICT (actor, message)
			DO UPDATE SET runner = $3, seq = $5, at = $6, starts = runs.starts + 1, state = 'running'`,
			op.Caller.ActorID, m.Seq, op.Caller.HandID, m.Channel, op.Seq(), op.Now)
	}
	shape := op.ShapeMessage(m)
	return &wire.Run{Seq: m.Seq, Channel: shape.Channel, From: shape.From, Task: m.Task, Follows: follows(op, m, shape)}
}

// follows returns the name of the agent's hand that a message follows up, or "".
func follows(op *board.Op, m *store.Message, shape wire.Message) string {
	if t := shape.Task; t != nil && t.Last != nil && t.Last.By == op.Caller.Handle {
		return t.Last.Hand
	}
	var earlier []*store.Message
	if m.Answers != 0 {
		earlier = op.ListMessages(m.Cited())
	} else if op.Channel(m.Channel).Direct() && !m.Task {
		earlier = slices.DeleteFunc(op.ListMessagesBefore(m.Channel, m.Seq, 1),
			func(last *store.Message) bool { return m.CreatedAt-last.CreatedAt > followUpWithin.Microseconds() })
	}
	for _, own := range slices.Backward(earlier) {
		if own.Author == op.Caller.ActorID {
			return own.HandName
		}
	}
	return ""
}

// EndRun records that the session which this hand started for a message has ended.
func (s *Service) EndRun(ctx context.Context, c board.Caller, ref string, end wire.EndRun) (*wire.Done, error) {
	return board.Write(ctx, s.core, c.Quiet(), board.Agents, func(op *board.Op, _ *wire.Done) error {
		m, err := op.FindMessage(ref)
		if err != nil {
			return err
		}
		if r := getRun(op, m.Seq); r == nil || r.Runner != c.HandID {
			return fault.New(fault.NotFound, "This hand was given no run for message %d.", m.Seq)
		}
		state := ended
		if end.Failed {
			state = failed
		}
		op.DB.Exec(`UPDATE runs SET state = $3 WHERE actor = $1 AND message = $2`, c.ActorID, m.Seq, state)
		return nil
	})
}
