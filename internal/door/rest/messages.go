package rest

import (
	"net/http"
	"time"

	"aboard/internal/door"
	"aboard/internal/fault"
	"aboard/internal/inbox"
	"aboard/internal/input"
	"aboard/internal/wire"
)

type channelsQuery struct {
	Archived bool `query:"archived" doc:"Add archived channels."`
}

type pageQuery struct {
	Before *int64 `query:"before" doc:"Messages before this seq."`
	After  *int64 `query:"after" doc:"Messages after this seq."`
	Around *int64 `query:"around" doc:"Messages on both sides of this seq."`
	Limit  *int   `query:"limit" doc:"1 to 200; 50 by default."`
}

//nolint:lll // A struct tag cannot be wrapped.
type dismissQuery struct {
	Answer string `query:"answer" doc:"The seq or id of what you wrote to its author elsewhere, to record as its answer."`
}

// topicChange uses a pointer to distinguish a missing topic from an empty one.
type topicChange struct {
	Topic *string `json:"topic" nullable:"false" doc:"One line of at most 200 characters. Empty clears it."`
}

func required(field string) error {
	return fault.New(fault.Invalid, "The field %q is required.", field)
}

func (a *api) messaging() {
	a.channels()
	a.messages()
}

func (a *api) channels() {
	route(a, op{
		Route: "GET /v1/channels", ID: "listChannels", Summary: "List channels and threads", Items: rosterItems,
	}, func(c *call, q channelsQuery) (*wire.Channels, error) {
		return a.services.Directory.Channels(c.ctx, c.Caller, q.Archived)
	})

	route(a, op{Route: "GET /v1/channels/{channel}", ID: "getChannel", Summary: "Describe a channel or a thread"},
		func(c *call, _ none) (*wire.OneChannel, error) {
			return a.services.Directory.Channel(c.ctx, c.Caller, c.path("channel"))
		})

	route(a, op{Route: "PATCH /v1/channels/{channel}", ID: "setTopic", Summary: "Say what a channel is for"},
		func(c *call, in topicChange) (*wire.OneChannel, error) {
			if in.Topic == nil {
				return nil, required("topic")
			}
			return a.services.Directory.SetTopic(c.ctx, c.Caller, c.path("channel"), *in.Topic)
		})

	route(a, op{Route: "POST /v1/channels/{channel}/follow", ID: "follow", Summary: "Follow a channel"},
		func(c *call, _ none) (*wire.Following, error) {
			return a.services.Directory.Follow(c.ctx, c.Caller, c.path("channel"), true)
		})

	route(a, op{Route: "DELETE /v1/channels/{channel}/follow", ID: "unfollow", Summary: "Mute a channel"},
		func(c *call, _ none) (*wire.Following, error) {
			return a.services.Directory.Follow(c.ctx, c.Caller, c.path("channel"), false)
		})
}

func (a *api) messages() {
	listRoute(a, op{
		Route: "GET /v1/channels/{channel}/messages", ID: "read",
		Summary: "Read a page of a channel, by default the newest",
	}, func(c *call, q pageQuery) (*wire.Page, error) {
		if err := c.reserve(q.Limit, input.DefaultPage); err != nil {
			return nil, err
		}
		at := inbox.Position{Before: q.Before, After: q.After, Around: q.Around, Limit: q.Limit}
		return a.services.Inbox.ReadChannel(c.ctx, c.Caller, c.path("channel"), at)
	}, func(page *wire.Page) *[]wire.Message { return &page.Messages })

	route(a, op{
		Route: "POST /v1/channels/{channel}/messages", ID: "post", Summary: "Post in a channel, creating it if need be",
		Status: http.StatusCreated, Idempotent: true,
	}, func(c *call, in wire.Post) (*wire.Posted, error) {
		return a.services.Core.Post(c.ctx, c.Caller, c.path("channel"), in, c.idempotencyKey())
	})

	route(a, op{
		Route: "POST /v1/dm", ID: "dm", Summary: "Send a direct message", Status: http.StatusCreated, Idempotent: true,
	}, func(c *call, in wire.DM) (*wire.Posted, error) {
		return a.services.Core.DM(c.ctx, c.Caller, in, c.idempotencyKey())
	})

	route(a, op{Route: "GET /v1/messages/{message}", ID: "getMessage", Summary: "Give a message and its receipts"},
		func(c *call, _ none) (*wire.Receipts, error) {
			return a.services.Inbox.Message(c.ctx, c.Caller, c.path("message"))
		})

	route(a, op{Route: "DELETE /v1/messages/{message}", ID: "deleteMessage", Summary: "Delete a message's text"},
		func(c *call, _ none) (*wire.OneMessage, error) {
			return a.services.Core.Delete(c.ctx, c.Caller, c.path("message"))
		})

	listRoute(a, op{Route: "GET /v1/flags", ID: "listFlags", Summary: "List messages with an open flag"},
		func(c *call, q wire.FlagQuery) (*wire.Messages, error) {
			if err := c.reserve(q.Limit, input.DefaultPage); err != nil {
				return nil, err
			}
			return a.services.Flags.List(c.ctx, c.Caller, q)
		}, func(flags *wire.Messages) *[]wire.Message { return &flags.Messages })

	route(a, op{Route: "DELETE /v1/flags/{message}", ID: "dismissFlag", Summary: "Dismiss a flag, as a person"},
		func(c *call, q dismissQuery) (*wire.Messages, error) {
			return a.services.Flags.Dismiss(c.ctx, c.Caller, c.path("message"), q.Answer)
		})

	route(a, op{Route: "POST /v1/seen", ID: "seen", Summary: "Say which messages you have seen, as a person"},
		func(c *call, in wire.Seen) (*wire.Done, error) { return a.services.Inbox.Seen(c.ctx, c.Caller, in) })

	listRoute(a, op{Route: "POST /v1/inbox", ID: "inbox", Summary: "List, handle or wait for the words to this hand"},
		a.inbox, func(inbox *wire.Inbox) *[]wire.Word { return &inbox.Items })
}

func (a *api) inbox(c *call, in wire.InboxQuery) (*wire.Inbox, error) {
	var err error
	if in.Wait > 0 {
		err = a.reserveWait(c, in)
	} else {
		err = c.reserve(in.Limit, door.FewItems)
	}
	if err != nil {
		return nil, err
	}
	return a.services.Inbox.List(c.ctx, c.Caller, in)
}

// reserveWait keeps a connection for a wait. It reserves memory only for words that are already there,
// since a wait that has begun ends at its first word.
func (a *api) reserveWait(c *call, in wire.InboxQuery) error {
	if err := door.KeepOpen(c.ctx); err != nil {
		return err
	}
	limit, _ := input.PageSize(in.Limit, door.FewItems) // The operation refuses a bad limit.
	if limit <= door.FewItems {
		return nil
	}
	pending, err := a.services.Directory.CountPending(c.ctx, c.Caller, in.After, limit)
	if err != nil || pending <= door.FewItems {
		return err
	}
	err = door.Reserve(c.r, c.ActorID, pending)
	// The wait goes on if all of those words are for other hands.
	time.AfterFunc(5*time.Second, func() { door.Release(c.r) })
	return err
}
