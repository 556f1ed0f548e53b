package client

import (
	"context"
	"crypto/rand"
	"net/http"
	"net/url"
	"strconv"

	"aboard/internal/wire"
)

// SetActivity says what this hand's session is doing.
func (c *Client) SetActivity(ctx context.Context, activity string) (*wire.Done, error) {
	return Do[wire.Done](ctx, c,
		Request{Method: http.MethodPut, Path: Path("activity"), Body: wire.SetActivity{Activity: activity}})
}

// ReportEdits says which files this hand has edited, and returns the overlaps that it has not been told of.
func (c *Client) ReportEdits(ctx context.Context, paths ...string) (*wire.Overlaps, error) {
	return Do[wire.Overlaps](ctx, c,
		Request{Method: http.MethodPost, Path: Path("edits"), Body: wire.Edits{Paths: paths}, Safe: true})
}

// Wake asks whether this hand's idle session should start a turn.
func (c *Client) Wake(ctx context.Context, wake wire.Wake) (*wire.Woken, error) {
	return Do[wire.Woken](ctx, c, Request{Method: http.MethodPost, Path: Path("wake"), Body: wake, Safe: true})
}

// NextRun asks what this agent on call should start a session for.
func (c *Client) NextRun(ctx context.Context, next wire.NextRun) (*wire.NextRunAnswer, error) {
	return Do[wire.NextRunAnswer](ctx, c, Request{Method: http.MethodPost, Path: Path("runs"), Body: next, Safe: true})
}

// EndRun says that the session for a message has ended.
func (c *Client) EndRun(ctx context.Context, seq int64, end wire.EndRun) (*wire.Done, error) {
	path := Path("runs", strconv.FormatInt(seq, 10), "end")
	return Do[wire.Done](ctx, c, Request{Method: http.MethodPost, Path: path, Body: end, Safe: true})
}

// AskApproval puts a prompt to the agent's owner, under a fresh idempotency key.
func (c *Client) AskApproval(ctx context.Context, ask wire.AskApproval) (*wire.Approval, error) {
	return Do[wire.Approval](ctx, c,
		Request{Method: http.MethodPost, Path: Path("approvals"), Body: ask, Key: rand.Text()})
}

// AwaitApproval returns a request's state, once it is decided or the wait is over.
func (c *Client) AwaitApproval(ctx context.Context, seq int64, wait wire.AwaitApproval) (*wire.Approval, error) {
	path := Path("approvals", strconv.FormatInt(seq, 10), "wait")
	return Do[wire.Approval](ctx, c, Request{Method: http.MethodPost, Path: path, Body: wait, Safe: true})
}

// WithdrawApproval closes a request that is still pending, and returns its state.
func (c *Client) WithdrawApproval(ctx context.Context, seq int64, reason string) (*wire.Approval, error) {
	return Do[wire.Approval](ctx, c, Request{
		Method: http.MethodDelete, Path: Path("approvals", strconv.FormatInt(seq, 10)),
		Query: url.Values{"reason": {reason}}, Safe: true,
	})
}
