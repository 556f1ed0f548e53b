package oncall

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"aboard/internal/client"
	"aboard/internal/fault"
	"aboard/internal/kit/render"
	"aboard/internal/markup"
	"aboard/internal/wire"
)

// How a run can end.
const (
	finished = "finished"
	failed   = "failed"
	// stopped is a run that ended with its runner. The board gives it to the next.
	stopped = "stopped"
	// needless is a run whose task somebody else has taken.
	needless = "not needed"
)

const (
	// maxReply leaves room in a message for a tag and a note.
	maxReply  = 3600
	maxReason = 1500
)

// ending is what the board has to be told when a run is over.
type ending struct {
	// ID keeps a post from being made twice.
	ID  string   `json:"id"`
	Run wire.Run `json:"run"`
	// Runner is the key of the hand that was given the run.
	Runner string `json:"runner"`
	// After is the seq of the newest message in the run's channel when its client started.
	After   int64  `json:"after"`
	Outcome string `json:"outcome"`
	// Text is the model's last, or why it failed. Credentials in it are masked.
	Text string `json:"text,omitempty"`
}

func (e *ending) ref() wire.Ref { return wire.Ref(strconv.FormatInt(e.Run.Seq, 10)) }

func (e *ending) subject() string { return choose(e.Run.Task, "task", "message") }

// endLeftovers ends the runs of an earlier runner that was killed, or was stopped while the board was down.
func (r *Runner) endLeftovers(ctx context.Context) {
	for _, rec := range r.ledger.read().Sessions {
		if rec.Ending != nil {
			r.sessionOf(rec).end(ctx)
			_, _ = r.Agent.hand(rec.Ending.Runner).CloseHand(ctx) // If it stays open, it lapses.
		}
	}
}

// end tells the board how the run ended, and reports whether all of it was accepted. Each step can be repeated, so
// what a board that is down has not heard when ctx ends is left for the next runner.
func (s *onCallSession) end(ctx context.Context) bool {
	var refused error
	for _, step := range []func(context.Context) error{s.reply, s.release, s.flag, s.closeHand, s.endRun} {
		refused = errors.Join(refused, s.runner.persist(ctx, func() error { return step(ctx) }))
		if ctx.Err() != nil {
			s.logf("The board has not heard how this ended. It will at the next start.")
			return false
		}
	}
	s.runner.report(refused)
	if s.Worktree != "" && !s.runner.Agent.removeIfUnused(ctx, s.Worktree) {
		s.logf("Its work is in %s.", s.Worktree)
	}
	if e := s.Ending; e.Outcome == failed {
		s.logf("Failed: %s", shorten(e.Text, maxReason))
	} else {
		s.logf("Ended: %s.", e.Outcome)
	}
	s.Ending = nil
	s.save()
	return refused == nil
}

// reply answers the run's message for a session that has not.
func (s *onCallSession) reply(ctx context.Context) error {
	asked, err := s.board.Message(ctx, string(s.Ending.ref()))
	if err != nil {
		return err
	}
	m := asked.Message
	text := render.Text(s.replyText(asked))
	if text == "" || m.DeletedAt != nil || (m.Task != nil && m.Task.State == wire.TaskDone) {
		return nil
	}
	if answered, err := s.answered(ctx, asked); answered || err != nil {
		return err
	}
	// The text is masked, but may be cut in an odd place.
	post := wire.Post{Body: text, ReplyTo: s.Ending.ref(), AllowSecret: true}
	if runes := []rune(text); len(runes) > maxReply {
		post.Body = string(runes[:maxReply]) + "…"
		whole := io.NewSectionReader(strings.NewReader(text), 0, int64(len(text)))
		file, err := s.board.Upload(ctx, wire.NewFile{Name: "reply.md"}, whole)
		if client.IsTransient(err) {
			return err
		}
		if err == nil {
			post.Files = []string{file.File.ID}
		}
	}
	if !strings.HasPrefix(m.Channel, "@") {
		crew, err := s.board.Actors(ctx)
		if err != nil {
			return err
		}
		if tag := m.ReplyTag(crew.Actors); tag != "" {
			post.Body = markup.Prefix(tag, post.Body)
		}
	}
	_, err = s.board.PostOnce(ctx, m.Channel, post, s.Ending.ID+"-reply")
	return err
}

// replyText returns what to say to an asker who has no answer, or "".
func (s *onCallSession) replyText(asked *wire.Receipts) string {
	e, m, owner := s.Ending, asked.Message, s.runner.me.Owner
	switch {
	case e.Outcome == finished && strings.TrimSpace(e.Text) != "":
		return strings.TrimSpace(e.Text)
	case e.Outcome == finished && m.Human:
		return "My session ended without an answer."
	case e.Outcome == failed && m.Human && m.From != owner:
		return "My session failed, and " + owner + " has been told why."
	case e.Outcome == stopped && !e.Run.Task && s.receiptIs(asked, "read", "answered"):
		// A word that has been read starts no other session.
		return "My session was stopped before it answered. Reply to this, and it will go on."
	}
	return ""
}

func (s *onCallSession) receiptIs(asked *wire.Receipts, states ...string) bool {
	return slices.ContainsFunc(asked.Receipts, func(r wire.Receipt) bool {
		return r.Handle == s.runner.me.Handle && slices.Contains(states, r.State)
	})
}

// answered reports whether the agent has answered the word, or replied to the task, since the run began.
func (s *onCallSession) answered(ctx context.Context, asked *wire.Receipts) (bool, error) {
	run := s.Ending.Run
	if !run.Task && s.receiptIs(asked, "answered") {
		return true, nil
	}
	for after := s.Ending.After; ; {
		page, err := s.board.Read(ctx, run.Channel, client.Position{After: &after, Limit: 200})
		if err != nil {
			return false, err
		}
		for _, m := range page.Messages {
			after = m.Seq
			cites := m.Answers == run.Seq || (m.ReplyTo != nil && m.ReplyTo.Seq == run.Seq)
			if cites && m.FromID == s.runner.me.ID && m.Via == "" {
				return true, nil
			}
		}
		if !page.More {
			return false, nil
		}
	}
}

// release gives back a task that the session still has.
func (s *onCallSession) release(ctx context.Context) error {
	notes := map[string]string{
		finished: "Its session ended without closing it.",
		failed:   "Its session failed.",
		stopped:  "Its session was stopped.",
	}
	e := s.Ending
	if !e.Run.Task || e.Outcome == needless {
		return nil
	}
	_, err := s.board.ReleaseTask(ctx, wire.ReleaseTask{Seq: e.ref(), Note: notes[e.Outcome]})
	if fault.Is(err, fault.Conflict) || fault.Is(err, fault.Held) || fault.Is(err, fault.NotFound) {
		return nil
	}
	return err
}

// flag tells the agent's human of a failure. The reason is code, so that nothing in it is a tag or a link.
func (s *onCallSession) flag(ctx context.Context) error {
	e := s.Ending
	if e.Outcome != failed {
		return nil
	}
	reason := strings.ReplaceAll(shorten(e.Text, maxReason), "```", "'''")
	body := fmt.Sprintf("My session for %s %d, from %s, failed. I will not start another for it unless you reply."+
		"\n\n```\n%s\n```", e.subject(), e.Run.Seq, e.Run.From, reason)
	post := wire.Post{Body: body, Metadata: json.RawMessage(`{"blocked":true}`), AllowSecret: true}
	_, err := s.board.DMOnce(ctx, wire.DM{To: s.runner.me.Owner, Post: post}, e.ID+"-flag")
	return err
}

// shorten keeps the start and the end of a long text, and drops what a terminal or the board would not take.
func shorten(text string, limit int) string {
	runes := []rune(render.Text(text))
	if len(runes) <= limit {
		return string(runes)
	}
	return string(runes[:limit/2]) + "\n…\n" + string(runes[len(runes)-limit/2:])
}

func (s *onCallSession) closeHand(ctx context.Context) error {
	_, err := s.board.CloseHand(ctx)
	return err
}

func (s *onCallSession) endRun(ctx context.Context) error {
	e := s.Ending
	if e.Outcome == stopped {
		return nil
	}
	_, err := s.runner.Agent.hand(e.Runner).EndRun(ctx, e.Run.Seq, wire.EndRun{Failed: e.Outcome == failed})
	return err
}
