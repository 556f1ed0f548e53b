package mcp

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"aboard/internal/door"
	"aboard/internal/fault"
	"aboard/internal/wire"
)

func memoryTools(services *door.Services) []tool {
	m := memories{services}
	return []tool{
		newTool("memory", "What the crew knows. Remember only what stays true.", m.use).
			destructive(),
		newTool("search", "Find messages.", m.search).readOnly(),
	}
}

type memories struct{ services *door.Services }

type memoryArgs struct {
	Action string `json:"action" enum:"remember,recall,forget"`

	Text string `json:"text,omitempty" doc:"A fact (500 characters), a page, or a question" also:"body,content,query,q"`

	Title     string `json:"title,omitempty" doc:"Names a page; saving rewrites it"`
	Channel   string `json:"channel,omitempty" doc:"Default: all"`
	Shelf     bool   `json:"shelf,omitempty" doc:"Private to you"`
	ID        string `json:"id,omitempty" doc:"To forget, rewrite, or recall whole"`
	IfVersion *int   `json:"ifVersion,omitempty" zero:"counts"`
}

type compactMemory struct {
	ID      string   `json:"id"`
	Kind    string   `json:"kind,omitempty"`
	Scope   string   `json:"scope,omitempty"`
	Channel string   `json:"channel,omitempty"`
	Title   string   `json:"title,omitempty"`
	Text    string   `json:"text,omitempty"`
	Version int      `json:"version,omitempty"`
	Tags    []string `json:"tags,omitempty"`
	Source  string   `json:"source,omitempty"`
	By      string   `json:"by,omitempty"`
	Project string   `json:"project,omitempty"`
	// UpdatedBy is left out when it is By.
	UpdatedBy   string    `json:"updatedBy,omitempty"`
	Human       bool      `json:"human,omitempty"`
	Via         string    `json:"via,omitempty"`
	UpdatedAt   time.Time `json:"updatedAt,omitzero"`
	ForgottenAt time.Time `json:"forgottenAt,omitzero"`
}

func memoryOf(m wire.Memory, whole bool) compactMemory {
	if !whole {
		m.Excerpt()
	}
	compact := compactMemory{
		ID: m.ID, Kind: m.Kind, Scope: m.Scope, Channel: m.Channel, Title: m.Title, Text: m.Text, Version: m.Version,
		Tags: m.Tags, Source: m.Source, By: m.By, Project: m.Project, Human: m.Human, Via: m.Via,
		UpdatedAt: toSecond(&m.UpdatedAt), ForgottenAt: toSecond(m.ForgottenAt),
	}
	if m.UpdatedBy != m.By {
		compact.UpdatedBy = m.UpdatedBy
	}
	return compact
}

func (m memories) use(c *call, args memoryArgs) (any, error) {
	switch strings.ToLower(strings.TrimSpace(args.Action)) {
	case "remember":
		return m.remember(c, args)
	case "recall":
		return m.recall(c, args)
	case "forget":
		return m.forget(c, args)
	}
	return nil, fault.New(fault.Invalid, "The action is one of remember, recall and forget.")
}

func (m memories) remember(c *call, args memoryArgs) (any, error) {
	// ifVersion 0 means that a page must be new. In any other call it is a placeholder for an unset option.
	if args.IfVersion != nil && *args.IfVersion == 0 && (args.Title == "" || args.ID != "") {
		args.IfVersion = nil
	}
	if args.ID != "" {
		revision := wire.Revise{Text: args.Text, Title: args.Title, IfVersion: args.IfVersion}
		revised, err := m.services.Memory.Revise(c.ctx, c.Caller, args.ID, revision)
		if err != nil {
			return nil, err
		}
		return saved(&wire.Remembered{Memory: revised.Memory, Tail: revised.Tail}), nil
	}
	kept, err := m.services.Memory.Remember(c.ctx, c.Caller, wire.Remember{
		Text: args.Text, Title: args.Title, Channel: args.Channel, Shelf: args.Shelf, IfVersion: args.IfVersion,
	})
	if err != nil {
		return nil, err
	}
	return saved(kept), nil
}

func saved(r *wire.Remembered) any {
	similar := mapSlice(r.Similar, func(m wire.Memory) compactMemory {
		return compactMemory{
			ID: m.ID, Text: m.Text, Project: m.Project, Human: m.Human, UpdatedAt: toSecond(&m.UpdatedAt),
		}
	})
	var hint string
	if len(similar) > 0 {
		hint = "If yours replaces one, forget its id."
	}
	if slices.ContainsFunc(r.Similar, func(m wire.Memory) bool { return m.Human && !m.MayForget }) {
		hint += " For a human one, ask a person."
	}
	m := r.Memory
	return struct {
		Memory  compactMemory   `json:"memory"`
		Created bool            `json:"created"`
		Similar []compactMemory `json:"similar,omitempty"`
		Hint    string          `json:"hint,omitempty"`
		tail
	}{compactMemory{ID: m.ID, Kind: m.Kind, Version: m.Version}, r.Created, similar, hint, tailOf(r)}
}

func (m memories) recall(c *call, args memoryArgs) (any, error) {
	found, err := m.find(c, args)
	if err != nil {
		return nil, err
	}
	// Ten whole pages would fill a model's context. Give the whole text only for a lookup
	// by id or title, or if the only result is a page.
	whole := cmp.Or(args.ID, args.Title) != "" || len(found.Memories) == 1 && found.Memories[0].Kind == wire.KindPage
	listed := mapSlice(found.Memories, func(one wire.Memory) compactMemory { return memoryOf(one, whole) })
	return struct {
		Memories []compactMemory `json:"memories,omitempty"`
		More     bool            `json:"more"`
		tail
	}{listed, found.More, tailOf(found)}, nil
}

func (m memories) find(c *call, args memoryArgs) (*wire.Memories, error) {
	if args.ID != "" {
		one, err := m.services.Memory.Get(c.ctx, c.Caller, args.ID)
		if err != nil {
			return nil, err
		}
		return &wire.Memories{Memories: []wire.Memory{one.Memory}, Tail: one.Tail}, nil
	}
	query := wire.RecallQuery{Q: args.Text, Title: args.Title, Channel: args.Channel}
	if args.Shelf {
		query.Scope = wire.ScopeShelf
	}
	return m.services.Memory.Recall(c.ctx, c.Caller, query)
}

func (m memories) forget(c *call, args memoryArgs) (any, error) {
	if args.ID == "" {
		return nil, fault.New(fault.Invalid, `To forget, give the "id" that recall shows.`)
	}
	gone, err := m.services.Memory.Forget(c.ctx, c.Caller, args.ID)
	if err != nil {
		return nil, err
	}
	return struct {
		Memory compactMemory `json:"memory"`
		tail
	}{compactMemory{ID: gone.Memory.ID, ForgottenAt: toSecond(gone.Memory.ForgottenAt)}, tailOf(gone)}, nil
}

type searchArgs struct {
	Query   string `json:"query" also:"q,text,question"`
	Channel string `json:"channel,omitempty"`
	From    string `json:"from,omitempty"`
}

func (m memories) search(c *call, args searchArgs) (any, error) {
	query := wire.SearchQuery{Q: args.Query, Channel: args.Channel, From: args.From}
	found, err := m.services.Search.Search(c.ctx, c.Caller, query)
	if err != nil {
		return nil, err
	}
	return struct {
		Messages []compactMessage `json:"messages,omitempty"`
		More     bool             `json:"more"`
		tail
	}{mapSlice(found.Messages, messageOf), found.More, tailOf(found)}, nil
}
