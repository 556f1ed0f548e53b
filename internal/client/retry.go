package client

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"os"
	"time"

	"aboard/internal/fault"
)

// Unreachable is a request that the board did not answer.
type Unreachable struct {
	URL   string
	Cause error
}

func (u *Unreachable) Error() string {
	cause := u.Cause
	if wrapped, ok := errors.AsType[*url.Error](cause); ok {
		cause = wrapped.Err
	}
	return fmt.Sprintf("The board at %s does not answer: %v", u.URL, cause)
}

func (u *Unreachable) Unwrap() error { return u.Cause }

// IsTransient reports whether err is transient, so that a retry may succeed.
func IsTransient(err error) bool {
	_, unreachable := errors.AsType[*Unreachable](err)
	return unreachable || fault.Is(err, fault.RateLimited) || fault.Is(err, fault.Unavailable) ||
		fault.Is(err, fault.Internal)
}

// notProcessed reports whether a request failed before the board could act on it. A 503 does not count, since the board
// also returns it when a commit's outcome is unknown.
func notProcessed(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	return (ok && op.Op == "dial") || fault.Is(err, fault.RateLimited)
}

// Backoff is an exponential backoff with jitter. Its zero value is ready to use.
type Backoff struct{ delay time.Duration }

// Wait sleeps after the failure err, a little longer each time. It reports false if ctx ended.
func (b *Backoff) Wait(ctx context.Context, err error) bool {
	b.delay = min(max(2*b.delay, 50*time.Millisecond), 2*time.Second)
	// The jitter keeps all clients from reconnecting at the same instant after a restart.
	delay := b.delay/2 + rand.N(b.delay/2) //nolint:gosec // Jitter needs no secrecy.
	if problem, ok := errors.AsType[*fault.Problem](err); ok {
		delay = max(delay, problem.RetryAfter)
	}
	return Sleep(ctx, delay)
}

// Sleep waits for a time. It reports false if ctx ended first.
func Sleep(ctx context.Context, length time.Duration) bool {
	select {
	case <-time.After(length):
		return true
	case <-ctx.Done():
		return false
	}
}

// Retry calls try until it succeeds, returns an error that is not retryable, or c.RetryFor runs out. It never retries
// after c.Timeout has expired, or after a permission error, which means that a sandbox blocks the network.
func (c *Client) Retry(ctx context.Context, retryable func(error) bool, try func() error) error {
	err := try()
	if err == nil || c.RetryFor == 0 {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, c.RetryFor)
	defer cancel()
	var backoff Backoff
	final := func(err error) bool { return errors.Is(err, errUnresponsive) || errors.Is(err, os.ErrPermission) }
	for err != nil && retryable(err) && !final(err) && backoff.Wait(ctx, err) {
		err = try()
	}
	return err
}

// retry retries an idempotent request on any transient error, and other requests only if they were not processed.
func (c *Client) retry(ctx context.Context, r Request, try func() error) error {
	if r.Method == http.MethodGet || r.Method == http.MethodPut || r.Key != "" || r.Safe {
		return c.Retry(ctx, IsTransient, try)
	}
	return c.Retry(ctx, notProcessed, try)
}
