package mcp

import (
	"encoding/json"
	"time"

	"aboard/internal/markup"
	"aboard/internal/wire"
)

// The compact types are those of package wire without what a model does not need:
// ids, nulls, empty lists, and text that it has just sent.

type tail struct {
	Warnings []wire.Warning `json:"warnings,omitempty"`
	Paused   *wire.Paused   `json:"paused,omitempty"`
	Map      *compactMap    `json:"map,omitempty"`
	Waiting  int            `json:"waiting"`
	Since    *wire.Since    `json:"since,omitempty"`
}

type compactMap struct {
	Owner    string          `json:"owner,omitempty"`
	Channels []string        `json:"channels,omitempty"`
	Threads  []string        `json:"threads,omitempty"`
	Crew     []wire.Crewmate `json:"crew,omitempty"`
	Flags    []wire.Preview  `json:"flags,omitempty"`
	Tasks    []wire.TaskLine `json:"tasks,omitempty"`
	Recent   []wire.Preview  `json:"recent,omitempty"`
	Facts    []wire.Fact     `json:"facts,omitempty"`
	Pages    []string        `json:"pages,omitempty"`
	More     map[string]int  `json:"more,omitempty"`
}

// tailOf returns the compact tail of an answer. The map is a type conversion, so a field
// that is added to wire.Map and not to compactMap fails to compile.
func tailOf(answer wire.Answer) tail {
	t := answer.End()
	if t.Since != nil {
		trimWords(t.Since.Addressed)
	}
	return tail{Warnings: t.Warnings, Paused: t.Paused, Map: (*compactMap)(t.Map), Waiting: t.Waiting, Since: t.Since}
}

type compactMessage struct {
	Seq       int64            `json:"seq"`
	Channel   string           `json:"channel,omitempty"`
	From      string           `json:"from,omitempty"`
	Human     bool             `json:"human,omitempty"`
	Hand      string           `json:"hand,omitempty"`
	Via       string           `json:"via,omitempty"`
	Source    string           `json:"source,omitempty"`
	Body      *string          `json:"body,omitempty"`
	Metadata  json.RawMessage  `json:"metadata,omitempty"`
	ReplyTo   *compactCitation `json:"replyTo,omitempty"`
	Answers   int64            `json:"answers,omitempty"`
	Flagged   bool             `json:"flagged,omitempty"`
	Task      *wire.Task       `json:"task,omitempty"`
	Files     []wire.File      `json:"files,omitempty"`
	CreatedAt time.Time        `json:"createdAt,omitzero"`
	DeletedAt time.Time        `json:"deletedAt,omitzero"`
}

type compactCitation struct {
	Seq     int64   `json:"seq"`
	From    string  `json:"from"`
	Preview *string `json:"preview,omitempty"`
}

func messageOf(m wire.Message) compactMessage {
	compact := compactMessage{
		Seq: m.Seq, Channel: m.Channel, From: m.From, Human: m.Human, Hand: m.Hand, Via: m.Via, Source: m.Source,
		Body: m.Body, Answers: m.Answers, Flagged: m.Flagged, Task: m.Task, Files: m.Files,
		CreatedAt: toSecond(&m.CreatedAt), DeletedAt: toSecond(m.DeletedAt),
	}
	if string(m.Metadata) != "null" {
		compact.Metadata = m.Metadata
	}
	if m.ReplyTo != nil {
		compact.ReplyTo = &compactCitation{Seq: m.ReplyTo.Seq, From: m.ReplyTo.From, Preview: m.ReplyTo.Preview}
	}
	return compact
}

// receiptOf gives a message without what its caller has just sent.
func receiptOf(m wire.Message) compactMessage {
	receipt := compactMessage{Seq: m.Seq, Channel: m.Channel}
	if m.Task != nil {
		receipt.Task = &wire.Task{State: m.Task.State, For: m.Task.For, Needs: m.Task.Needs}
	}
	return receipt
}

type compactActor struct {
	Handle     string        `json:"handle"`
	Kind       string        `json:"kind"`
	Owner      string        `json:"owner,omitempty"`
	Project    string        `json:"project,omitempty"`
	Lead       bool          `json:"lead,omitempty"`
	Live       bool          `json:"live,omitempty"`
	OnCall     bool          `json:"onCall,omitempty"`
	LastSeenAt time.Time     `json:"lastSeenAt,omitzero"`
	Hands      []compactHand `json:"hands,omitempty"`
}

type compactHand struct {
	Name   string         `json:"name"`
	Live   bool           `json:"live,omitempty"`
	Status *compactStatus `json:"status,omitempty"`

	OnCall     bool       `json:"onCall,omitempty"`
	Activity   string     `json:"activity,omitempty"`
	Where      wire.Where `json:"where,omitzero"`
	LastSeenAt time.Time  `json:"lastSeenAt,omitzero"`
}

type compactStatus struct {
	Text      string    `json:"text,omitempty"`
	Holds     []string  `json:"holds,omitempty"`
	Tasks     []int64   `json:"tasks,omitempty"`
	ExpiresAt time.Time `json:"expiresAt"`
}

func actorOf(a wire.Actor) compactActor {
	return compactActor{
		Handle: a.Handle, Kind: a.Kind, Owner: a.Owner, Project: a.Project, Lead: a.Lead, Live: a.Live,
		OnCall:     a.OnCall,
		LastSeenAt: toSecond(a.LastSeenAt),
		Hands: mapSlice(a.Hands, func(h wire.Hand) compactHand {
			return compactHand{
				Name: h.Name, Live: h.Live, Status: statusOf(h.Status), Where: h.Where, LastSeenAt: h.LastSeenAt,
				OnCall: h.OnCall, Activity: h.Activity,
			}
		}),
	}
}

func statusOf(s *wire.Status) *compactStatus {
	if s == nil {
		return nil
	}
	return &compactStatus{Text: s.Text, Holds: s.Holds, Tasks: s.Tasks, ExpiresAt: toSecond(&s.ExpiresAt)}
}

type compactChannel struct {
	Name      string `json:"name"`
	Topic     string `json:"topic,omitempty"`
	Following bool   `json:"following,omitempty"`
	Muted     bool   `json:"muted,omitempty"`
	Unread    int64  `json:"unread,omitempty"`
	Waiting   int    `json:"waiting,omitempty"`
}

func channelOf(c wire.Channel) compactChannel {
	return compactChannel{
		Name: c.Name, Topic: c.Topic, Following: c.Following, Muted: c.Muted, Unread: c.Unread, Waiting: c.Waiting,
	}
}

// trimWords truncates times to the second, and cuts each word that is aside down to a preview.
func trimWords(words []wire.Word) {
	for i, w := range words {
		w.At = toSecond(&w.At)
		if w.Aside {
			w = wire.Word{
				Seq: w.Seq, Channel: w.Channel, From: w.From, Human: w.Human, Via: w.Via, At: w.At,
				Body: markup.Preview(w.Body, wire.AsideLength), For: w.For, Answered: w.Answered,
			}
		}
		words[i] = w
	}
}

func toSecond(t *time.Time) time.Time {
	if t == nil {
		return time.Time{}
	}
	return t.Truncate(time.Second)
}

func mapSlice[From, To any](list []From, convert func(From) To) []To {
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}
