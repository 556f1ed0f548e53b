package hook

import (
	"context"
	"errors"
	"time"

	"aboard/internal/client"
	"aboard/internal/kit/adapter"
	"aboard/internal/kit/connect"
	"aboard/internal/kit/render"
	"aboard/internal/wire"
)

const (
	// defaultPatience is how long a request waits for the owner. It is less than the hour for which a task is kept.
	defaultPatience = 30 * time.Minute
	// maxOutage is how long a pending request outlasts a board that is down, as it is during a restart.
	maxOutage = 30 * time.Second
	// postRetry is how long a request is tried again if the board is down as it is made.
	postRetry      = 3 * time.Second
	requestTimeout = 10 * time.Second
)

var errUnanswered = errors.New("nobody answered")

func patience() time.Duration {
	if given, err := time.ParseDuration(connect.Env("ABOARD_APPROVAL_TIMEOUT")); err == nil {
		return given
	}
	return defaultPatience
}

// notAllowed tells the model of a headless job why it has no decision.
func notAllowed(err error) string {
	why := "the board could not put it to your user"
	if errors.Is(err, errUnanswered) {
		why = "your user did not answer on the board"
	}
	return "aboard: this was not allowed, because " + why + ". Go on without it, or say what is left to do."
}

// decide puts a request to the agent's owner, one question at a time. It returns an error unless the owner decides.
func (l *relay) decide(ctx context.Context, request adapter.Request) (adapter.Decision, error) {
	var answers []string
	for _, ask := range request {
		got, err := l.askOwner(ctx, ask)
		switch {
		case err != nil:
			return adapter.Decision{}, err
		case ask.Question && got.State == wire.ApprovalAnswered:
			answers = append(answers, got.Text)
		case !ask.Question && got.State == wire.ApprovalAllowed:
			return adapter.Decision{Allow: true}, nil
		case got.State == wire.ApprovalDenied:
			reason := render.If(got.Text != "", " Their reason: "+render.Text(got.Text))
			return adapter.Decision{Reason: "aboard: your user denied this on the board." + reason}, nil
		default:
			return adapter.Decision{}, errUnanswered
		}
	}
	return adapter.Decision{Allow: len(answers) > 0, Answers: answers}, nil
}

// askOwner posts a request and waits until it is no longer pending. One that it gives up on is marked to be withdrawn.
func (l *relay) askOwner(ctx context.Context, ask wire.AskApproval) (*wire.Approval, error) {
	// The post is never cut short, or there could be a request whose seq nobody knows.
	conn := *l.conn.Client
	conn.RetryFor, conn.Timeout = postRetry, requestTimeout
	asked, err := conn.AskApproval(context.WithoutCancel(ctx), ask)
	if err != nil {
		return nil, err
	}
	err = l.updateState(func(st *handState) {
		if p := st.prompt(l.id); p != nil {
			p.Seq = asked.Seq
		} else {
			st.withdraw(asked.Seq, atTerminal)
		}
	})
	if err != nil {
		return nil, err
	}
	l.reportBriefly(ctx)
	limited, cancel := context.WithTimeout(ctx, patience())
	defer cancel()
	got, err := l.awaitOwner(limited, asked.Seq)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return got, errors.Join(err, l.updateState(func(st *handState) {
		if p := st.prompt(l.id); p != nil {
			p.Seq = 0
		}
		if err != nil {
			st.withdraw(asked.Seq, timedOut)
		}
	}))
}

func (l *relay) awaitOwner(ctx context.Context, seq int64) (*wire.Approval, error) {
	var downSince time.Time
	for {
		poll, cancel := context.WithTimeout(ctx, longPoll+requestTimeout)
		got, err := l.conn.AwaitApproval(poll, seq, wire.AwaitApproval{Wait: longPoll.Seconds()})
		down := unanswered(poll, err)
		cancel()
		switch {
		case ctx.Err() != nil:
			return nil, errUnanswered
		case err == nil && got.State == wire.ApprovalPending:
			downSince = time.Time{}
		case !down:
			return got, err
		case downSince.IsZero():
			downSince = time.Now()
		case time.Since(downSince) > maxOutage:
			return nil, err
		}
		client.Sleep(ctx, checkInterval)
	}
}
