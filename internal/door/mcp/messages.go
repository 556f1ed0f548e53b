package mcp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"

	"aboard/internal/door"
	"aboard/internal/fault"
	"aboard/internal/inbox"
	"aboard/internal/wire"
)

const (
	// maxWait keeps a wait under the minute after which most clients give up on a call.
	maxWait  = 50
	pageSize = 20
)

func messageTools(services *door.Services) []tool {
	t := messaging{services}
	return []tool{
		newTool("read", "Read a channel or a file. The newest page handles its words.", t.read),
		newTool("post", "Post in a channel; a new name creates it. Only @handle addresses anyone.", t.post),
		newTool("dm", "Direct message.", t.dm),
		newTool("inbox", "Your unhandled words.", t.inbox),
		newTool("follow", "Get previews of a channel in since.", t.follow),
	}
}

type messaging struct{ services *door.Services }

type readArgs struct {
	Channel string `json:"channel,omitempty" doc:"Or @handle" also:"channelName"`
	Before  *int64 `json:"before,omitempty"`
	After   *int64 `json:"after,omitempty"`
	Around  *int64 `json:"around,omitempty" doc:"A seq"`
	Limit   *int   `json:"limit,omitempty"`
	File    string `json:"file,omitempty" also:"fileId"`
	Offset  int64  `json:"offset,omitempty" unlisted:"true"`
}

func (t messaging) readFile(c *call, args readArgs) (any, error) {
	part, err := t.services.Files.Text(c.ctx, c.Caller, args.File, args.Offset)
	if err != nil {
		return nil, err
	}
	result := struct {
		File  wire.File `json:"file"`
		From  string    `json:"from"`
		Human bool      `json:"human,omitempty"`
		Text  string    `json:"text"`
		More  bool      `json:"more"`
		Next  int64     `json:"next,omitempty"`
		Hint  string    `json:"hint,omitempty"`
		tail
	}{part.File, part.From, part.Human, part.Text, part.More, part.Next, "", tailOf(part)}
	if result.More {
		result.Hint = fmt.Sprintf(`For the rest, call again with "offset": %d, or save it with `+"`aboard file %s`.",
			part.Next, part.File.ID)
	}
	return result, nil
}

func (t messaging) read(c *call, args readArgs) (any, error) {
	switch {
	case args.File != "":
		return t.readFile(c, args)
	case args.Channel == "":
		return nil, fault.New(fault.Invalid, `The argument "channel" is required, or else "file" with a file's id.`)
	}
	at := inbox.Position{
		Before: args.Before, After: args.After, Around: args.Around, Limit: cmp.Or(args.Limit, new(pageSize)),
	}
	if err := c.reserve(*at.Limit); err != nil {
		return nil, err
	}
	page, err := t.services.Inbox.ReadChannel(c.ctx, c.Caller, args.Channel, at)
	if err != nil {
		return nil, err
	}
	var messages []compactMessage
	for _, m := range page.Messages {
		m.Channel = ""
		messages = append(messages, messageOf(m))
	}
	result := &struct {
		Messages []compactMessage `json:"messages,omitzero"`
		More     bool             `json:"more"`
		tail
	}{messages, page.More, tailOf(page)}
	if len(messages) <= door.FewItems {
		return result, nil
	}
	return longResult(func(w io.Writer) error { return door.EncodeList(w, result, &result.Messages, nil) }), nil
}

// messageArgs are the arguments that post and dm share.
type messageArgs struct {
	Body        string   `json:"body" doc:"Up to 4000 characters" also:"message,text,content"`
	ReplyTo     wire.Ref `json:"replyTo,omitempty" doc:"A seq" also:"inReplyTo"`
	Blocked     bool     `json:"blocked,omitempty" doc:"You need a human"`
	Task        bool     `json:"task,omitempty"`
	Needs       []int64  `json:"needs,omitempty" doc:"Earlier tasks"`
	Done        *bool    `json:"done,omitempty" doc:"Closes the task or flag at replyTo"`
	AllowSecret bool     `json:"allowSecret,omitempty"`
	Files       []string `json:"files,omitempty" unlisted:"true"`
	Options     []string `json:"options,omitempty" unlisted:"true"`
}

// post builds the request, merging blocked and options into the metadata.
// Metadata that is not an object is passed on unchanged, for the board to refuse.
func (a messageArgs) post(given metadata) wire.Post {
	post := wire.Post{
		Body: a.Body, ReplyTo: a.ReplyTo, Done: a.Done, Metadata: given.RawMessage, AllowSecret: a.AllowSecret,
		Task: a.Task, Needs: a.Needs, Files: a.Files,
	}
	fields := map[string]any{}
	var raw map[string]json.RawMessage
	if !a.Blocked && len(a.Options) == 0 || post.Metadata != nil && json.Unmarshal(post.Metadata, &raw) != nil {
		return post
	}
	for name, value := range raw {
		fields[name] = value
	}
	if a.Blocked {
		fields["blocked"] = true
	}
	if len(a.Options) > 0 {
		fields["options"] = a.Options
	}
	post.Metadata = encode(fields)
	return post
}

// metadata is any JSON object. Its schema names options, since some providers refuse an object with no properties.
type metadata struct{ json.RawMessage }

type postArgs struct {
	Channel string `json:"channel" also:"channelName"`
	messageArgs
	Metadata metadata `json:"metadata,omitzero"`
	Create   bool     `json:"create,omitempty" doc:"Despite a near name"`
}

func (t messaging) post(c *call, args postArgs) (any, error) {
	post := args.post(args.Metadata)
	post.Create = args.Create
	return posted(t.services.Core.Post(c.ctx, c.Caller, args.Channel, post, c.idempotencyKey()))
}

type dmArgs struct {
	To string `json:"to" doc:"handle or handle:hand" also:"handle,recipient"`
	messageArgs
	Metadata metadata `json:"metadata,omitzero" unlisted:"true"`
}

func (t messaging) dm(c *call, args dmArgs) (any, error) {
	return posted(
		t.services.Core.DM(c.ctx, c.Caller, wire.DM{To: args.To, Post: args.post(args.Metadata)}, c.idempotencyKey()))
}

// idempotencyKey lets a bridge repeat a call whose answer it did not get.
func (c *call) idempotencyKey() string { return c.exchange.r.Header.Get(wire.HeaderIdempotency) }

func posted(p *wire.Posted, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	return struct {
		Message        compactMessage   `json:"message"`
		CreatedChannel bool             `json:"createdChannel,omitempty"`
		Watching       []string         `json:"watching,omitempty"`
		Addressed      []wire.Addressee `json:"addressed,omitempty"`
		More           *wire.PostedMore `json:"more,omitempty"`
		tail
	}{
		receiptOf(p.Message), p.CreatedChannel, p.Watching, p.Addressed, p.More, tailOf(p),
	}, nil
}

type inboxArgs struct {
	Ack  bool    `json:"ack,omitempty" doc:"Handle them"`
	Wait float64 `json:"wait,omitempty" doc:"Seconds, up to 50" also:"timeout" unit:"seconds"`
}

func (t messaging) inbox(c *call, args inboxArgs) (any, error) {
	ctx := c.ctx
	if args.Wait > 0 {
		if c.exchange.batch { // It would hold the other calls' results, and their memory, for as long.
			return nil, fault.New(fault.Invalid, "A call in a batch cannot wait. Send this one alone.")
		}
		if err := door.KeepOpen(ctx); err != nil {
			return nil, err
		}
		var done func()
		ctx, done = t.services.Streams.Cancellable(ctx, c.exchange.cancelKey(c.exchange.message.ID))
		defer done()
	}
	inbox, err := t.services.Inbox.List(ctx, c.Caller, wire.InboxQuery{Ack: args.Ack, Wait: min(args.Wait, maxWait)})
	if err != nil {
		return nil, door.Problem(ctx, err)
	}
	trimWords(inbox.Items)
	return struct {
		Items []wire.Word `json:"items,omitempty"`
		More  bool        `json:"more"`
		tail
	}{inbox.Items, inbox.More, tailOf(inbox)}, nil
}

type followArgs struct {
	Channel string `json:"channel" also:"channelName"`
	Stop    bool   `json:"stop,omitempty" doc:"Mute it" also:"mute,unfollow"`
}

func (t messaging) follow(c *call, args followArgs) (any, error) {
	state, err := t.services.Directory.Follow(c.ctx, c.Caller, args.Channel, !args.Stop)
	if err != nil {
		return nil, err
	}
	return struct {
		Following bool `json:"following"`
		tail
	}{state.Following, tailOf(state)}, nil
}
