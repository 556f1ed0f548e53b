package oncall

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/coder/acp-go-sdk"

	"aboard/internal/client"
	"aboard/internal/kit/render"
	"aboard/internal/wire"
)

const (
	approvalTimeout = 30 * time.Minute
	// approvalPoll is shorter than the idle timeout of common proxies.
	approvalPoll = 50 * time.Second
	// approvalPatience lets a request outlast a restart of the board.
	approvalPatience = 15 * time.Second
)

// RequestPermission puts a request to the agent's human. Anything but their Allow denies it, and that is for once.
func (c *acpClient) RequestPermission(
	ctx context.Context, request acp.RequestPermissionRequest,
) (acp.RequestPermissionResponse, error) {
	var call toolCall
	var turn context.Context
	c.locked(func() {
		call = c.calls[request.ToolCall.ToolCallId].with(request.ToolCall)
		c.complete = true
		if c.turn != nil && c.turn.Err() == nil {
			turn = c.turn
			c.asking.Add(1)
		}
	})
	deny, _ := pick(request.Options, acp.PermissionOptionKindRejectOnce)
	if turn == nil {
		return deny, nil
	}
	defer c.asking.Done()
	allow, ok := pick(request.Options, acp.PermissionOptionKindAllowOnce)
	if !ok {
		c.session.logf("A request was denied, since it cannot be allowed just once.")
		return deny, nil
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(turn, cancel)()
	decision, err := c.session.ask(ctx, wire.AskApproval{Tool: string(call.kind), Text: call.describe()})
	switch {
	case err != nil:
		c.session.logf("A request was denied: %v", err)
	case decision.State == wire.ApprovalAllowed:
		return allow, nil
	case decision.Text != "":
		c.locked(func() { c.hasReason = true })
	}
	return deny, nil
}

// pick returns the answer that chooses an option of some kind. If there is none, it is the answer that cancels.
func pick(options []acp.PermissionOption, kind acp.PermissionOptionKind) (acp.RequestPermissionResponse, bool) {
	var answer acp.RequestPermissionResponse
	at := slices.IndexFunc(options, func(o acp.PermissionOption) bool { return o.Kind == kind })
	if at < 0 {
		answer.Outcome.Cancelled = &acp.RequestPermissionOutcomeCancelled{}
	} else {
		answer.Outcome.Selected = &acp.RequestPermissionOutcomeSelected{OptionId: options[at].OptionId}
	}
	return answer, at >= 0
}

// ask waits for the decision on a request, and withdraws it if none comes.
func (s *onCallSession) ask(ctx context.Context, request wire.AskApproval) (*wire.Approval, error) {
	board := *s.board
	board.RetryFor = approvalPatience
	asked, err := board.AskApproval(ctx, request)
	if err != nil {
		return nil, err
	}
	waiting, cancel := context.WithTimeout(ctx, approvalTimeout)
	defer cancel()
	for {
		var decision *wire.Approval
		decision, err = board.AwaitApproval(waiting, asked.Seq, wire.AwaitApproval{Wait: approvalPoll.Seconds()})
		if err == nil && decision.State != wire.ApprovalPending {
			return decision, nil
		}
		// A board that is shutting down ends each wait at once.
		if err != nil || !client.Sleep(waiting, askAtMost) {
			break
		}
	}
	reason := render.If(ctx.Err() == nil, "timeout")
	_, _ = s.board.WithdrawApproval(context.WithoutCancel(ctx), asked.Seq, reason) // It is denied either way.
	return nil, cmp.Or(waiting.Err(), err)
}

// toolCall is what an agent has said of a call, which may come in several parts.
type toolCall struct {
	kind    acp.ToolKind
	title   string
	input   json.RawMessage
	content []acp.ToolCallContent
}

func (t toolCall) with(update acp.ToolCallUpdate) toolCall {
	apply(&t.kind, update.Kind)
	apply(&t.title, update.Title)
	apply(&t.content, update.Content)
	if input, _ := update.RawInput.Value(); !isEmpty(input) {
		t.input = input
	}
	return t
}

func apply[T any](field *T, patch acp.Patch[T]) {
	if value, ok := patch.Value(); ok {
		*field = value
	}
}

func isEmpty(input json.RawMessage) bool { return len(input) == 0 || string(input) == "{}" }

// describe gives all that the agent has said of the call, since its title alone may be the model's own summary.
func (t toolCall) describe() string {
	var input bytes.Buffer
	if !isEmpty(t.input) {
		_ = json.Indent(&input, t.input, "", "  ") // It has been parsed before.
	}
	parts := []string{t.title, input.String()}
	for _, part := range t.content {
		switch {
		case part.Diff != nil:
			parts = append(parts, describeEdit(part.Diff))
		case part.Content != nil && part.Content.Content.Text != nil:
			parts = append(parts, part.Content.Content.Text.Text)
		}
	}
	return cmp.Or(render.Lines(parts...), "The agent did not say what it wants to do.")
}

// describeEdit leaves out the lines that are the same at the start and at the end, since an agent may send whole files.
func describeEdit(edit *acp.ToolCallContentDiff) string {
	var before []string
	if edit.OldText != nil {
		before = slices.Collect(strings.Lines(*edit.OldText))
	}
	after := slices.Collect(strings.Lines(edit.NewText))
	line := 1
	for ; len(before) > 0 && len(after) > 0 && before[0] == after[0]; line++ {
		before, after = before[1:], after[1:]
	}
	for len(before) > 0 && len(after) > 0 && before[len(before)-1] == after[len(after)-1] {
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	marked := func(mark string, lines []string) string {
		return render.Each(lines, func(text string) string { return mark + strings.TrimSuffix(text, "\n") })
	}
	return render.Lines(fmt.Sprintf("%s, at line %d:", edit.Path, line), marked("-", before), marked("+", after))
}
