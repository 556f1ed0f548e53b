package boardtest

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"aboard/internal/wire"
)

// Get makes a GET request for a path, formatted as by fmt.Sprintf.
func (c *Caller) Get(format string, args ...any) *Response {
	return c.Do("GET "+fmt.Sprintf(format, args...), nil)
}

// Try posts a body, or a whole wire.Post or M, and leaves the answer to the test.
func (c *Caller) Try(channel string, post any) *Response {
	if body, plain := post.(string); plain {
		post = wire.Post{Body: body}
	}
	return c.Do("POST /v1/channels/"+url.PathEscape(channel)+"/messages", post)
}

// Post is Try, and must succeed, as must all the calls below.
func (c *Caller) Post(channel string, post any) wire.Posted {
	c.board.t.Helper()
	return As[wire.Posted](c.Try(channel, post).Is(http.StatusCreated))
}

// Reply posts a body that cites a message.
func (c *Caller) Reply(channel string, seq int64, body string) wire.Posted {
	c.board.t.Helper()
	return c.Post(channel, M{"body": body, "replyTo": seq})
}

// DM sends a direct message.
func (c *Caller) DM(to, body string) wire.Posted {
	c.board.t.Helper()
	return As[wire.Posted](c.Do("POST /v1/dm", M{"to": to, "body": body}).Is(http.StatusCreated))
}

// Read reads a channel's newest page.
func (c *Caller) Read(channel string) wire.Page {
	c.board.t.Helper()
	return As[wire.Page](c.Get("/v1/channels/%s/messages", url.PathEscape(channel)))
}

// Message fetches a message and its receipts.
func (c *Caller) Message(seq int64) wire.Receipts {
	c.board.t.Helper()
	return As[wire.Receipts](c.Get("/v1/messages/%d", seq))
}

// Delete deletes a message.
func (c *Caller) Delete(seq int64) wire.OneMessage {
	c.board.t.Helper()
	return As[wire.OneMessage](c.Do(fmt.Sprint("DELETE /v1/messages/", seq), nil))
}

// Follow follows a channel.
func (c *Caller) Follow(channel string) wire.Following {
	c.board.t.Helper()
	return As[wire.Following](c.Do("POST /v1/channels/"+channel+"/follow", nil))
}

// Mute unfollows a channel.
func (c *Caller) Mute(channel string) wire.Following {
	c.board.t.Helper()
	return As[wire.Following](c.Do("DELETE /v1/channels/"+channel+"/follow", nil))
}

// Inbox lists the words that this hand has not handled.
func (c *Caller) Inbox() wire.Inbox {
	c.board.t.Helper()
	return As[wire.Inbox](c.Do("POST /v1/inbox", M{}))
}

// Ack lists up to 200 words and handles them.
func (c *Caller) Ack() wire.Inbox {
	c.board.t.Helper()
	return As[wire.Inbox](c.Do("POST /v1/inbox", M{"ack": true, "limit": 200}))
}

// Status sets this hand's line, holding these keys.
func (c *Caller) Status(text string, holds ...string) wire.StatusSet {
	c.board.t.Helper()
	return As[wire.StatusSet](c.Do("PUT /v1/status", wire.SetStatus{Text: &text, Holds: holds}))
}

// Whoami makes the plainest call there is.
func (c *Caller) Whoami() wire.Whoami {
	c.board.t.Helper()
	return As[wire.Whoami](c.Get("/v1/whoami"))
}

// Since returns this hand's news, and so moves its cursor.
func (c *Caller) Since() wire.Since {
	c.board.t.Helper()
	since := c.Whoami().Since
	if since == nil {
		c.board.t.Fatalf("the answer to @%s has no since", c.Handle)
		return wire.Since{}
	}
	return *since
}

// The calls below only look: they move no cursor.

// Waiting counts the words that wait for this hand.
func (c *Caller) Waiting() int {
	c.board.t.Helper()
	return c.Quiet().Whoami().Waiting
}

// Name is this hand's readable name.
func (c *Caller) Name() string {
	c.board.t.Helper()
	return c.Quiet().Whoami().Hand.Name
}

// Channels lists what the caller can read, archived channels aside.
func (c *Caller) Channels() wire.Channels {
	c.board.t.Helper()
	return As[wire.Channels](c.Quiet().Get("/v1/channels"))
}

// Channel finds a channel or a thread in the caller's list.
func (c *Caller) Channel(name string) wire.Channel {
	c.board.t.Helper()
	list := c.Channels()
	for _, channel := range slices.Concat(list.Channels, list.Threads, list.CrewThreads) {
		if channel.Name == name {
			return channel
		}
	}
	c.board.t.Fatalf("@%s lists no channel %s", c.Handle, name)
	return wire.Channel{}
}

// Actor finds an actor in the caller's directory.
func (c *Caller) Actor(handle string) wire.Actor {
	c.board.t.Helper()
	for _, a := range As[wire.Actors](c.Quiet().Get("/v1/actors")).Actors {
		if a.Handle == handle {
			return a
		}
	}
	c.board.t.Fatalf("@%s lists no actor @%s", c.Handle, handle)
	return wire.Actor{}
}

// AwaitLive waits until the owner sees an actor as live, or as not live.
func (b *Board) AwaitLive(handle string, live bool) {
	b.t.Helper()
	Eventually(b.t, fmt.Sprintf("@%s has live=%t", handle, live), func() bool {
		return b.Owner.Actor(handle).Live == live
	})
}

// Wait starts an inbox call that waits, and returns once this hand is live.
// The function that it returns waits for the answer.
func (c *Caller) Wait(query wire.InboxQuery) func() *Response {
	c.board.t.Helper()
	if query.Wait == 0 {
		query.Wait = WaitTimeout.Seconds()
	}
	name := c.Name()
	answer := c.Go("POST /v1/inbox", query)
	Eventually(c.board.t, "@"+c.Handle+" is waiting", func() bool {
		return slices.ContainsFunc(c.board.Owner.Actor(c.Handle).Hands,
			func(h wire.Hand) bool { return h.Name == name && h.Live })
	})
	return answer
}
