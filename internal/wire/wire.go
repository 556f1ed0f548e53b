// Package wire defines the JSON types of the API, which the doors and the client share.
//
// Encode and decode them with encoding/json. The doc, enum, query and nullable tags feed the OpenAPI
// description. Most responses embed [Tail] as their last field.
//
// Every JSON name and constant value is permanent: fields may be added, but never renamed or removed.
package wire

import (
	"encoding/json"
	"time"
)

// Headers that a caller may send.
const (
	HeaderHand        = "X-Aboard-Hand"
	HeaderSince       = "X-Aboard-Since"
	HeaderBoard       = "X-Aboard-Board"
	HeaderActor       = "X-Aboard-Actor"
	HeaderCall        = "X-Aboard-Call"
	HeaderWhere       = "X-Aboard-Where"
	HeaderIdempotency = "Idempotency-Key"
)

// Board names a board.
type Board struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// Actor is a person or an agent.
type Actor struct {
	ID     string `json:"id"`
	Handle string `json:"handle"`
	Kind   string `json:"kind" enum:"person,agent"`

	Role string `json:"role,omitempty" enum:"owner,admin,member" doc:"People only. An owner is an admin for good."`

	Owner      string     `json:"owner,omitempty" doc:"Agents only: the handle of its human."`
	Project    string     `json:"project,omitempty"`
	Lead       bool       `json:"lead,omitempty"`
	Invited    bool       `json:"invited,omitempty" doc:"A person who has not yet signed in."`
	RetiredAt  *time.Time `json:"retiredAt,omitempty"`
	Live       bool       `json:"live"`
	OnCall     bool       `json:"onCall,omitempty" doc:"A word to it starts a session."`
	LastSeenAt *time.Time `json:"lastSeenAt"`
	Hands      []Hand     `json:"hands" doc:"Current hands only."`
}

// Hand is one running session of an actor.
type Hand struct {
	Name       string    `json:"name"`
	Live       bool      `json:"live"`
	Status     *Status   `json:"status,omitempty"`
	Where      Where     `json:"where,omitzero"`
	LastSeenAt time.Time `json:"lastSeenAt,omitzero" doc:"When it last called."`

	OnCall        bool      `json:"onCall,omitempty" doc:"It is no session, but starts them."`
	Activity      string    `json:"activity,omitempty" enum:"working,idle,waiting"`
	ActivitySince time.Time `json:"activitySince,omitzero"`

	// NeedsAt is for the window, and is not sent: when a hand that waits at a prompt begins to need its owner.
	NeedsAt time.Time `json:"-"`
}

// Status is what a hand is doing, and the keys that it holds meanwhile.
type Status struct {
	Text      string    `json:"text"`
	Holds     []string  `json:"holds"`
	Tasks     []int64   `json:"tasks,omitempty" doc:"The tasks that it has taken, less those in direct threads."`
	ExpiresAt time.Time `json:"expiresAt"`
}

// Hold is a key that a hand has claimed.
type Hold struct {
	Key     string    `json:"key"`
	By      string    `json:"by"`
	Hand    string    `json:"hand"`
	Project string    `json:"project,omitempty"`
	Until   time.Time `json:"until"`
	Status  string    `json:"status,omitempty" doc:"The holder's status line."`

	Where      Where     `json:"where,omitzero"`
	LastSeenAt time.Time `json:"lastSeenAt,omitzero" doc:"When the holder last called."`
}

// Channel is a channel or a direct thread, as one actor sees it.
type Channel struct {
	ID        string   `json:"id"`
	Name      string   `json:"name" doc:"A thread is @other to a member and @one+@two to a watcher."`
	Kind      string   `json:"kind" enum:"channel,all-hands,direct"`
	Topic     string   `json:"topic,omitempty"`
	Members   []string `json:"members,omitempty"`
	Ended     bool     `json:"ended,omitempty" doc:"A member of the thread has left the board."`
	Following bool     `json:"following"`
	Muted     bool     `json:"muted"`
	Unread    int64    `json:"unread"`

	Waiting int `json:"waiting,omitempty" doc:"Words here that wait for this hand. Given in the channel list."`

	ReadSeq    int64      `json:"readSeq,omitempty" doc:"The actor's read mark."`
	LastSeq    int64      `json:"lastSeq,omitempty" doc:"The newest message."`
	ArchivedAt *time.Time `json:"archivedAt,omitempty"`

	// The window reads these, so that it repeats no rule. They are not sent.
	Crew   bool `json:"-"` // a thread between two agents
	Common bool `json:"-"` // one of the two channels that every board keeps
}

// Message is one post. A deleted one keeps its row and loses its text.
type Message struct {
	ID        string          `json:"id"`
	Seq       int64           `json:"seq"`
	Channel   string          `json:"channel"`
	ChannelID string          `json:"channelId"`
	From      string          `json:"from"`
	FromID    string          `json:"fromId"`
	Human     bool            `json:"human"`
	Hand      string          `json:"hand,omitempty"`
	Via       string          `json:"via,omitempty" enum:"system,webhook"`
	Source    string          `json:"source,omitempty"`
	Tags      []string        `json:"tags,omitempty" doc:"Labels given through the board-memory API."`
	Body      *string         `json:"body"`
	Metadata  json.RawMessage `json:"metadata"`
	ReplyTo   *Citation       `json:"replyTo,omitempty" doc:"The first message of its chain of replies."`
	Answers   int64           `json:"answers,omitempty" doc:"The seq that it cites."`
	Flagged   bool            `json:"flagged,omitempty" doc:"True while its flag is open."`
	Task      *Task           `json:"task,omitempty"`
	Files     []File          `json:"files,omitempty"`

	Answer *Citation `json:"answer,omitempty" doc:"For a flag or a message with options: the reply that settled it."`

	CreatedAt time.Time  `json:"createdAt"`
	DeletedAt *time.Time `json:"deletedAt"`

	// The window reads these, so that it repeats no rule. They are set for a person, and are not sent.
	Addressed bool `json:"-"` // it is a word to the reader
	Crew      bool `json:"-"` // it is in a thread between two agents
	Raised    bool `json:"-"` // it raised a flag, which may have closed since
	MayDelete bool `json:"-"`
	// Approval is its state, if it is a request for approval.
	Approval string `json:"-"`
}

// Citation names another message. It has no preview if that is deleted, or the reader may not see it.
type Citation struct {
	ID      string  `json:"id"`
	Seq     int64   `json:"seq"`
	From    string  `json:"from"`
	Preview *string `json:"preview"`
}

// Word is a message that is addressed to the caller.
type Word struct {
	Seq      int64           `json:"seq"`
	Channel  string          `json:"channel"`
	From     string          `json:"from"`
	Human    bool            `json:"human,omitempty"`
	Hand     string          `json:"hand,omitempty"`
	Via      string          `json:"via,omitempty"`
	Source   string          `json:"source,omitempty"`
	Body     string          `json:"body"`
	At       time.Time       `json:"at"`
	Metadata json.RawMessage `json:"metadata,omitempty"`
	ReplyTo  int64           `json:"replyTo,omitempty" doc:"The first message of its chain of replies."`
	Answers  int64           `json:"answers,omitempty" doc:"The seq that it cites."`
	Flagged  bool            `json:"flagged,omitempty" doc:"True while its flag is open."`
	Task     *Task           `json:"task,omitempty"`
	Files    []File          `json:"files,omitempty"`
	For      string          `json:"for,omitempty" doc:"\"you\", or the sibling hand that it is aimed at."`
	Answered string          `json:"answered,omitempty" doc:"The hand that has already answered it."`
	Aside    bool            `json:"aside,omitempty" doc:"A sibling has it in hand, so its start is enough."`
	Notice   string          `json:"notice,omitempty"`
}

// AsideLength is how many characters MCP and the CLI show of a word whose Aside is set.
const AsideLength = 80

// Preview is the start of a message.
type Preview struct {
	Seq     int64  `json:"seq"`
	Channel string `json:"channel"`
	From    string `json:"from"`
	Human   bool   `json:"human,omitempty"`
	Via     string `json:"via,omitempty"`
	Preview string `json:"preview"`
}

// Receipt is a message's delivery state for one actor that it addressed.
type Receipt struct {
	Handle string `json:"handle"`
	State  string `json:"state" enum:"stored,shown,read,answered"`
}
