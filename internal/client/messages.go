package client

import (
	"context"
	"crypto/rand"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"aboard/internal/wire"
)

// Position picks a page. Zero fields are left out, and with none it is the newest page.
type Position struct {
	Before, Around int64
	// After is a pointer because zero means the start of the channel.
	After *int64
	Limit int
}

// Channels lists the channels and threads that the caller can read.
func (c *Client) Channels(ctx context.Context, archived bool) (*wire.Channels, error) {
	query := url.Values{}
	if archived {
		query.Set("archived", "true")
	}
	return Do[wire.Channels](ctx, c, Request{Method: http.MethodGet, Path: Path("channels"), Query: query})
}

// SetTopic says what a channel is for.
func (c *Client) SetTopic(ctx context.Context, channel, topic string) (*wire.OneChannel, error) {
	return Do[wire.OneChannel](ctx, c, Request{
		Method: http.MethodPatch, Path: Path("channels", channel), Body: wire.Topic{Topic: topic},
	})
}

// Follow follows a channel, or mutes it.
func (c *Client) Follow(ctx context.Context, channel string, on bool) (*wire.Following, error) {
	method := http.MethodDelete
	if on {
		method = http.MethodPost
	}
	return Do[wire.Following](ctx, c, Request{Method: method, Path: Path("channels", channel, "follow")})
}

// Read returns a page of a channel.
func (c *Client) Read(ctx context.Context, channel string, at Position) (*wire.Page, error) {
	query := IntQuery(map[string]int64{"before": at.Before, "around": at.Around, "limit": int64(at.Limit)})
	if at.After != nil {
		query.Set("after", strconv.FormatInt(*at.After, 10))
	}
	return Do[wire.Page](ctx, c, Request{
		Method: http.MethodGet, Path: Path("channels", channel, "messages"), Query: query,
	})
}

// IntQuery makes a query of the values that are not zero.
func IntQuery(values map[string]int64) url.Values {
	query := url.Values{}
	for name, value := range values {
		if value != 0 {
			query.Set(name, strconv.FormatInt(value, 10))
		}
	}
	return query
}

// Post sends a message under a fresh idempotency key, so that a retry cannot double it.
func (c *Client) Post(ctx context.Context, channel string, post wire.Post) (*wire.Posted, error) {
	return c.PostOnce(ctx, channel, post, rand.Text())
}

// PostOnce sends a message under the caller's own idempotency key.
func (c *Client) PostOnce(ctx context.Context, channel string, post wire.Post, key string) (*wire.Posted, error) {
	return Do[wire.Posted](ctx, c, Request{
		Method: http.MethodPost, Path: Path("channels", channel, "messages"), Body: post, Key: key,
	})
}

// DM sends a direct message under a fresh idempotency key.
func (c *Client) DM(ctx context.Context, dm wire.DM) (*wire.Posted, error) {
	return c.DMOnce(ctx, dm, rand.Text())
}

// DMOnce sends a direct message under the caller's own idempotency key.
func (c *Client) DMOnce(ctx context.Context, dm wire.DM, key string) (*wire.Posted, error) {
	return Do[wire.Posted](ctx, c, Request{Method: http.MethodPost, Path: Path("dm"), Body: dm, Key: key})
}

// Message returns a message, named by id or seq, with its receipts.
func (c *Client) Message(ctx context.Context, message string) (*wire.Receipts, error) {
	return Do[wire.Receipts](ctx, c, Request{Method: http.MethodGet, Path: Path("messages", message)})
}

// Delete takes a message's text off the board.
func (c *Client) Delete(ctx context.Context, message string) (*wire.OneMessage, error) {
	return Do[wire.OneMessage](ctx, c, Request{Method: http.MethodDelete, Path: Path("messages", message)})
}

// Flags returns a page of the messages with an open flag.
func (c *Client) Flags(ctx context.Context, q wire.FlagQuery) (*wire.Messages, error) {
	query := IntQuery(map[string]int64{"after": q.After})
	if q.Limit != nil {
		query.Set("limit", strconv.Itoa(*q.Limit))
	}
	if q.Channel != "" {
		query.Set("channel", q.Channel)
	}
	if q.For != "" {
		query.Set("for", q.For)
	}
	return Do[wire.Messages](ctx, c, Request{Method: http.MethodGet, Path: Path("flags"), Query: query})
}

// DismissFlag closes a flag and lists those left.
func (c *Client) DismissFlag(ctx context.Context, message string) (*wire.Messages, error) {
	return Do[wire.Messages](ctx, c, Request{Method: http.MethodDelete, Path: Path("flags", message)})
}

// Inbox lists the words that the hand has not handled.
func (c *Client) Inbox(ctx context.Context, q wire.InboxQuery) (*wire.Inbox, error) {
	return c.inbox(ctx, q, "")
}

// inbox does not retry a long poll, which would restart its full wait. Await retries with the remaining time.
func (c *Client) inbox(ctx context.Context, q wire.InboxQuery, call string) (*wire.Inbox, error) {
	return Do[wire.Inbox](ctx, c, Request{
		Method: http.MethodPost, Path: Path("inbox"), Body: q, Safe: q.Wait == 0, Call: call,
	})
}

// Await is Inbox with a wait that outlasts a restart of the server.
func (c *Client) Await(ctx context.Context, q wire.InboxQuery) (*wire.Inbox, error) {
	deadline := time.Now().Add(time.Duration(q.Wait * float64(time.Second)))
	var backoff Backoff
	call := rand.Text()
	for {
		inbox, err := c.inbox(ctx, q, call)
		// A server that is shutting down ends long polls early with an empty result.
		endedEarly := IsTransient(err) ||
			(err == nil && len(inbox.Items)+len(inbox.Steps) == 0 && !q.Handled && !hasOneTimeData(inbox.Tail))
		if !endedEarly || time.Until(deadline) < time.Second || !backoff.Wait(ctx, err) {
			return inbox, err
		}
		q.Wait = max(0, time.Until(deadline).Seconds())
	}
}

// hasOneTimeData reports whether a response's tail has data that a later response would not repeat.
func hasOneTimeData(t wire.Tail) bool {
	return t.Map != nil || len(t.Warnings) > 0 ||
		(t.Since != nil && len(t.Since.Addressed)+len(t.Since.Followed)+len(t.Since.Steps) > 0)
}
