package wire

import (
	"bytes"
	"encoding/json"
	"time"
)

// Ref names a message by its id or its seq. In JSON it is a string or a number.
type Ref string

// UnmarshalJSON decodes a string or null as usual, and keeps any other value as its JSON text.
func (r *Ref) UnmarshalJSON(data []byte) error {
	if data[0] == '"' || bytes.Equal(data, []byte("null")) {
		return json.Unmarshal(data, (*string)(r))
	}
	*r = Ref(data)
	return nil
}

// Post is a message to send.
//
//nolint:lll // A struct tag cannot be wrapped.
type Post struct {
	Body        string          `json:"body" doc:"Markdown, 1 to 4,000 characters."`
	Metadata    json.RawMessage `json:"metadata,omitempty" doc:"A JSON object of at most 8,192 bytes. \"blocked\": true flags the message."`
	ReplyTo     Ref             `json:"replyTo,omitempty" doc:"The id or seq of a message in the same channel."`
	Task        bool            `json:"task,omitempty" doc:"Make it a task, for whoever it tags or else for anyone."`
	Needs       []int64         `json:"needs,omitempty" doc:"With task: the seqs of up to 200 tasks that come first."`
	Done        *bool           `json:"done,omitempty" doc:"With replyTo: true closes that task or your own flag, and false reopens that task."`
	Files       []string        `json:"files,omitempty" doc:"The ids of up to five files that you have uploaded."`
	Create      bool            `json:"create,omitempty" doc:"Create the channel even if its name is near another's."`
	AllowSecret bool            `json:"allowSecret,omitempty" doc:"Send even if the text looks like a credential."`
}

// Closes reports whether the post says done: true.
func (p Post) Closes() bool { return p.Done != nil && *p.Done }

// DM is a message to one actor.
type DM struct {
	To string `json:"to" doc:"A handle or an actor's id; handle:hand aims at one hand."`
	Post
}

// Posted answers a post.
type Posted struct {
	Message        Message     `json:"message"`
	CreatedChannel bool        `json:"createdChannel"`
	Watching       []string    `json:"watching"`
	Addressed      []Addressee `json:"addressed"`
	More           *PostedMore `json:"more,omitempty"`
	Tail
}

// PostedMore counts the actors that were left out of a post's lists, past the first 100 of each.
type PostedMore struct {
	Watching  int `json:"watching,omitempty"`
	Addressed int `json:"addressed,omitempty"`
}

// Addressee is an actor that a message addressed.
type Addressee struct {
	Handle string `json:"handle"`
	Live   bool   `json:"live"`
	OnCall bool   `json:"onCall,omitempty"`
}

// Page is a range of a channel's messages, oldest first.
type Page struct {
	Messages []Message `json:"messages"`

	More bool `json:"more" doc:"Whether there are more in the direction read: older ones, or with after, newer ones."`

	Tail
}

// Whose flags a FlagQuery asks for.
const (
	FlagsForMe     = "me"
	FlagsForOthers = "others"
)

// FlagQuery asks for a page of the open flags.
type FlagQuery struct {
	Channel string `query:"channel" doc:"Only those in this channel or thread."`
	For     string `query:"for" doc:"me: only those that wait for the caller first. others: only the rest."`
	After   int64  `query:"after" doc:"Only those past this seq."`
	Limit   *int   `query:"limit" doc:"1 to 200, which is the default."`
}

// Messages is a page of the messages with an open flag, oldest first.
type Messages struct {
	Messages []Message `json:"messages"`
	More     bool      `json:"more"`
	Tail
}

// Seen says which messages have been on a person's screen.
//
//nolint:lll // A struct tag cannot be wrapped.
type Seen struct {
	Seqs []int64 `json:"seqs" doc:"1 to 200 messages. The words among them are handled."`
	UpTo int64   `json:"upTo,omitempty" doc:"One of them. Its channel's read mark moves there, past any that were not seen."`
}

// OneMessage answers with a message.
type OneMessage struct {
	Message Message `json:"message"`
	Tail
}

// Receipts is a message and its delivery state for each addressee.
type Receipts struct {
	Message  Message        `json:"message"`
	Receipts []Receipt      `json:"receipts"`
	More     map[string]int `json:"more,omitempty" doc:"The receipts past the first 1,000, counted by state."`
	Tail
}

// InboxQuery asks for the words that a hand has not handled.
type InboxQuery struct {
	Ack     bool    `json:"ack,omitempty" doc:"Handle the words that are returned."`
	Wait    float64 `json:"wait,omitempty" doc:"Seconds to wait for a word, at most 300."`
	After   int64   `json:"after,omitempty" doc:"Only words past this seq are listed or end the wait."`
	Limit   *int    `json:"limit,omitempty" doc:"1 to 200; 20 by default."`
	Notice  bool    `json:"notice,omitempty" doc:"Add to each word a text that says who wrote it and how to reply."`
	Handled bool    `json:"handled,omitempty" doc:"List the newest handled words instead."`
	Steps   bool    `json:"steps,omitempty" doc:"With since off: list the steps that end a wait, and end it for one."`
	Renew   bool    `json:"renew,omitempty" doc:"The session is at work: renew its status, if that has a task."`
}

// Why a wait ended.
const (
	EndedWord    = "word"
	EndedStep    = "step"
	EndedTimeout = "timeout"
	EndedRestart = "restart"
)

// Inbox lists words, oldest first.
type Inbox struct {
	Items []Word `json:"items"`
	More  bool   `json:"more"`
	Steps []Step `json:"steps,omitempty" doc:"If asked for with since off. They are still to be told."`
	Ended string `json:"ended,omitempty" enum:"word,step,timeout,restart" doc:"Why a wait ended."`
	Tail
}

// Channels lists what the caller can read.
type Channels struct {
	Channels    []Channel `json:"channels"`
	Threads     []Channel `json:"threads"`
	CrewThreads []Channel `json:"crewThreads,omitzero" doc:"For a person only."`
	More        int       `json:"more,omitempty" doc:"Channels and threads left out, past 20,000."`
	Tail
}

// OneChannel answers with a channel.
//
//nolint:lll // A struct tag cannot be wrapped.
type OneChannel struct {
	Channel Channel  `json:"channel"`
	Ends    []string `json:"ends,omitempty" doc:"What else an admin's call ends, in words for a person. At most 121 items."`
	Tail
}

// Topic says what a channel is for.
type Topic struct {
	Topic string `json:"topic" doc:"One line of at most 200 characters. Empty clears it."`
}

// Following answers a follow or an unfollow.
type Following struct {
	Following bool `json:"following"`
	Tail
}

// SetStatus changes a hand's status line. Text or holds that are left out stay as they are.
type SetStatus struct {
	Text  *string  `json:"text,omitempty" doc:"One line of at most 200 characters."`
	Holds []string `json:"holds,omitzero" doc:"Up to 20 keys; path:<glob> holds files. Left out, they are kept."`
	TTL   *int     `json:"ttl,omitempty" doc:"Seconds, 1 to 86,400; an hour by default."`
}

// StatusSet answers a change of status.
type StatusSet struct {
	Status   Status   `json:"status"`
	Released []string `json:"released"`
	Tail
}

// Released lists the keys that were released when a status was cleared.
type Released struct {
	Released []string `json:"released"`
	Tail
}

// Holds lists claimed keys.
type Holds struct {
	Holds []Hold `json:"holds"`
	More  int    `json:"more,omitempty" doc:"How many follow the first 1,000. Ask about paths to see them."`
	Tail
}

// Ticket opens one stream for a client that cannot send headers.
type Ticket struct {
	Ticket    string    `json:"ticket"`
	ExpiresAt time.Time `json:"expiresAt"`
	Tail
}
