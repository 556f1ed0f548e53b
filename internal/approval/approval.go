// Package approval puts an agent client's permission prompts and questions to the agent's owner.
//
// A request is a message: a flag in the agent's thread with its owner, which has no table of its own.
// It is allowed only by that person's reply that cites it and says Allow, and only if its text is still as it was sent.
package approval

import (
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"aboard/internal/board"
	"aboard/internal/fault"
	"aboard/internal/file"
	"aboard/internal/pubsub"
	"aboard/internal/secret"
	"aboard/internal/store"
	"aboard/internal/wire"
)

const (
	allow, deny = "Allow", "Deny"
	maxWait     = 300 // seconds
	// recheck bounds a wait's sleep, since a dismissal gives it no signal.
	recheck = time.Second
)

// Service has the package's operations.
type Service struct {
	core  *board.Core
	files *file.Service
}

// New returns the service.
func New(core *board.Core, files *file.Service) *Service { return &Service{core, files} }

// Feature is the package's part in the kernel's work. List it after the flags.
func (*Service) Feature() board.Feature {
	return board.Feature{Name: "approval", OnPost: onPost, OnClose: onClose, Describe: describe}
}

// metadata is a request's. store.Message.AsksApproval knows it by how it begins.
type metadata struct {
	Approval struct {
		Question bool   `json:"question,omitempty"`
		Sum      string `json:"sum"` // of the body
	} `json:"approval"`
	Blocked bool     `json:"blocked"`
	Options []string `json:"options,omitempty"`
}

func sum(body string) string { return secret.Hash(body)[:32] }

func metadataOf(m *store.Message) (data metadata) {
	_ = json.Unmarshal([]byte(m.Metadata), &data) // If it was redacted or forged, its sum does not match.
	return data
}

// find returns one of the caller's own requests.
func find(op *board.Op, ref string) (*store.Message, error) {
	m, err := op.FindMessage(ref)
	if err != nil {
		return nil, err
	}
	if m.Author != op.Caller.ActorID || !m.AsksApproval() && !m.Deleted() {
		return nil, fault.New(fault.NotFound, "Message %d is not a request of yours for approval.", m.Seq)
	}
	_, err = op.FindReadable(m.Channel)
	return m, err
}

var leadingTag = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*@[\w:-]+[\s,]+`) })

// said returns a reply without the tag that the window and the shell put before it, and the option that it is, if any.
func said(reply *store.Message) (text, option string) {
	text = strings.TrimSpace(leadingTag().ReplaceAllString(reply.Body, ""))
	for _, option := range []string{allow, deny} {
		if strings.EqualFold(strings.TrimRight(text, ".!"), option) {
			return text, option
		}
	}
	return text, ""
}

// onPost keeps a bare Allow or Deny from being a word, which would wake a session or start one.
func onPost(op *board.Op, p *board.Post) {
	if p.Cited == nil || !p.Cited.AsksApproval() {
		warnOfOpen(op, p)
		return
	}
	_, option := said(p.Message)
	if option != "" && op.Message(p.Cited.Seq).Answer == p.Message.Seq && !p.Message.Task && len(p.Message.Files) == 0 {
		op.SuspendWords(p.Message.Seq, p.Channel.ID, true)
	}
}

// warnOfOpen tells a person that a post which may be meant as an answer to a request is none.
func warnOfOpen(op *board.Op, p *board.Post) {
	if !op.Caller.Human() || p.Request.Closes() || p.Message.Task {
		return
	}
	_, option := said(p.Message)
	meant := func(f store.Flag) bool {
		if option == "" {
			return p.Cited == nil && f.Channel == p.Channel.ID
		}
		return op.Channel(f.Channel).Has(op.Caller.ActorID) &&
			slices.ContainsFunc(p.To, func(to *board.Addressee) bool { return to.ID == f.Author })
	}
	for _, m := range op.ListMessages(store.FlagSeqs(op.ListFlags(meant))) {
		if m.AsksApproval() {
			op.WarnOfTag(wire.WarnFlagOpen, "@%s still waits for approval: only a reply to message %d answers that.",
				op.Actor(m.Author).Handle, m.Seq)
		}
	}
}

// decide fills in a request's state, and returns the reply that decided it, or nil.
func decide(tx *board.Tx, m *store.Message, state *wire.Approval) *store.Message {
	state.Seq, state.State, state.Text = m.Seq, wire.ApprovalClosed, ""
	if tx.FlagOpen(m) {
		state.State = wire.ApprovalPending
	}
	reply, asked := tx.Message(m.Answer), metadataOf(m)
	if reply == nil || reply.Answers != m.Seq || reply.Author != tx.Actor(m.Author).Sponsor || reply.Via != "" ||
		reply.Deleted() || asked.Approval.Sum != sum(m.Body) || !file.Unchanged(tx, m) {
		return nil
	}
	var pressed struct{ Option int }
	_ = json.Unmarshal([]byte(reply.Metadata), &pressed) // Most replies have none.
	switch text, option := said(reply); {
	case asked.Approval.Question && pressed.Option > 0 && pressed.Option <= len(asked.Options):
		state.State, state.Text = wire.ApprovalAnswered, asked.Options[pressed.Option-1]
	case asked.Approval.Question:
		state.State, state.Text = wire.ApprovalAnswered, text
	case option == allow:
		state.State = wire.ApprovalAllowed
	case option == deny:
		state.State = wire.ApprovalDenied
	default:
		state.State, state.Text = wire.ApprovalDenied, text
	}
	return reply
}

// describe gives each request its state, so that the window shows the decision that the client gets.
func describe(tx *board.Tx, messages []*store.Message, details []board.Details) {
	for i, m := range messages {
		if m.AsksApproval() {
			var state wire.Approval
			decide(tx, m, &state)
			details[i].Approval = state.State
		}
	}
}

var errPending = errors.New("the request is still pending")

// Await gives a request's state, once it is no longer pending or the wait is over. It moves no cursor.
func (s *Service) Await(ctx context.Context, c board.Caller, ref string, q wire.AwaitApproval) (*wire.Approval, error) {
	if !(q.Wait >= 0 && q.Wait <= maxWait) {
		return nil, fault.New(fault.Invalid, "wait must be from 0 to %d seconds.", maxWait)
	}
	sub := s.core.Store.Bus.Subscribe(pubsub.Signal{Kind: pubsub.InboxChanged, Board: c.BoardID, Actor: c.ActorID})
	defer sub.Close()
	deadline := time.Now().Add(time.Duration(q.Wait * float64(time.Second)))
	for listening := false; ; listening = true {
		var elsewhere int
		state, err := board.Read(ctx, s.core, c.Quiet(), board.Agents, func(op *board.Op, state *wire.Approval) error {
			m, err := find(op, ref)
			if err != nil {
				return err
			}
			elsewhere = op.Online().OnOtherNodes(c.ActorID)
			if reply := decide(op.Tx, m, state); reply != nil {
				// The client gives its text to the model, so it is not a word that waits too.
				op.Deliver(true, func(op *board.Op) error {
					op.OpenInbox().Answer(op.Inbox().Among([]int64{reply.Seq}))
					return nil
				})
			}
			if state.State == wire.ApprovalPending && time.Now().Before(deadline) && !s.core.Draining() {
				return errPending
			}
			return nil
		})
		if !errors.Is(err, errPending) {
			return state, err
		}
		if !listening {
			leave, err := s.core.Listen(ctx, c, store.Listener{Background: true}, elsewhere)
			if err != nil {
				return nil, err
			}
			defer leave()
		}
		if !sub.Wait(ctx, min(recheck, time.Until(deadline))) {
			return nil, ctx.Err()
		}
	}
}

var withdrawals = map[string]string{
	"":         "The session ended before this was answered.",
	"terminal": "This was answered at the terminal.",
	"timeout":  "Nobody answered here in time, so nothing was allowed from the board.",
}

// Withdraw closes a request that is still pending, and says why beside it. It gives the request's state.
func (s *Service) Withdraw(ctx context.Context, c board.Caller, ref, reason string) (*wire.Approval, error) {
	return board.Write(ctx, s.core, c.Quiet(), board.Agents, func(op *board.Op, state *wire.Approval) error {
		if withdrawals[reason] == "" {
			return fault.New(fault.Invalid, "reason is terminal or timeout, or is left out.")
		}
		m, err := find(op, ref)
		if err != nil {
			return err
		}
		withdraw(op.Tx, m, reason)
		decide(op.Tx, op.Message(m.Seq), state)
		return nil
	})
}

func withdraw(tx *board.Tx, m *store.Message, reason string) {
	if !tx.CloseFlags(func(f store.Flag) bool { return f.Seq == m.Seq }) {
		return
	}
	note := &store.Message{
		Channel: m.Channel, Author: m.Author, Hand: m.Hand, HandName: m.HandName, Via: store.ViaSystem,
		Answers: m.Seq, ReplyTo: m.Seq, Body: withdrawals[reason], Quiet: true,
	}
	tx.Send(note)
	tx.SetAnswer(m.Seq, note.Seq)
	tx.SuspendWords(m.Seq, m.Channel, true)
}

// onClose withdraws a hand's requests. Its session may have died, or lost the token with which to do that.
func onClose(tx *board.Tx, hand string) {
	for _, m := range tx.ListMessages(store.FlagSeqs(tx.ListFlags(func(f store.Flag) bool { return f.Hand == hand }))) {
		if m.AsksApproval() {
			withdraw(tx, m, "")
		}
	}
}
