package board

import (
	"context"
	"slices"
	"strings"

	"aboard/internal/board/channel"
	"aboard/internal/db"
	"aboard/internal/fault"
	"aboard/internal/memory"
	"aboard/internal/search"
	"aboard/internal/wire"
)

// mapMemories is the most facts, and the most page titles, that a map offers.
const mapMemories = 20

// Recall gives the memories that best answer a plain question, or with none the newest.
func (core *Core) Recall(ctx context.Context, c Caller, q wire.RecallQuery) (*wire.Memories, error) {
	if err := readers(c); err != nil {
		return nil, err
	}
	page, err := newResults(q.Q, q.Limit, q.Offset)
	if err != nil {
		return nil, err
	}
	kinds, err := oneOf("kind", q.Kind, memory.Kinds)
	if err != nil {
		return nil, err
	}
	corpus, asked := memory.Corpus(c.BoardID), strings.TrimSpace(q.Q) != ""
	if asked {
		core.freshen(ctx, corpus)
	}
	return look(ctx, core, c, readers, func(o *op, answer *wire.Memories) error {
		known := o.memoryPlaces()
		places, err := o.askedPlaces(q, known)
		if err != nil {
			return err
		}
		page.rank(func(count int) []int64 {
			switch {
			case q.Title != "" && !slices.Contains(kinds, wire.KindPage):
				return nil
			case q.Title != "":
				return memory.Titled(o.tx, places, q.Title)
			case asked:
				return corpus.Find(o.tx, q.Q, o.recallScope(known, places, kinds), count)
			}
			return memory.Newest(o.tx, places, kinds, count)
		})
		found := slices.DeleteFunc(memory.Among(o.board, page.seqs), (*memory.Memory).Forgotten)
		slices.SortFunc(found, func(a, b *memory.Memory) int { return page.compare(a.Seq, b.Seq) })
		answer.Memories, answer.More = []wire.Memory{}, page.more
		for _, m := range found {
			answer.Memories = append(answer.Memories, o.shapeMemory(m))
		}
		return nil
	})
}

// oneOf returns the choice that a caller made, or all of them if it made none.
func oneOf(field, given string, choices []string) ([]string, error) {
	given = strings.ToLower(strings.TrimSpace(given))
	if given == "" {
		return choices, nil
	}
	if !slices.Contains(choices, given) {
		return nil, fault.New(fault.Invalid, "%s must be one of %s.", field, strings.Join(choices, ", "))
	}
	return []string{given}, nil
}

// memoryPlaces returns every place whose memories the viewer may see.
func (s *scene) memoryPlaces() []memory.Place {
	places := []memory.Place{s.boardPlace()}
	for _, c := range channel.All(s.board) {
		if c.Kind == channel.Regular {
			places = append(places, memory.Place{Scope: wire.ScopeChannel, ID: c.ID})
		}
	}
	return append(places, slices.DeleteFunc(memory.Shelves(s.board), func(shelf memory.Place) bool { return !s.knowsPlace(shelf) })...)
}

// askedPlaces returns the ids of the places that a query keeps to.
func (o *op) askedPlaces(q wire.RecallQuery, known []memory.Place) ([]string, error) {
	scopes, err := oneOf("scope", q.Scope, []string{wire.ScopeBoard, wire.ScopeChannel, wire.ScopeShelf})
	var only memory.Place
	switch {
	case err != nil:
	case q.Channel != "" && (q.Shelf != "" || !slices.Contains(scopes, wire.ScopeChannel)):
		err = errTwoPlaces()
	case q.Channel != "":
		only, err = o.channelPlace(q.Channel)
	case q.Shelf != "":
		only, err = o.shelfPlace(q.Shelf)
	}
	ids := []string{}
	for _, place := range known {
		if slices.Contains(scopes, place.Scope) && (only.ID == "" || only == place) {
			ids = append(ids, place.ID)
		}
	}
	return ids, err
}

func (s *scene) recallScope(known []memory.Place, places, kinds []string) search.Scope {
	scope := search.Scope{Places: map[string]bool{}, Authors: s.authors()}
	for _, place := range known {
		for _, kind := range memory.Kinds {
			scope.Places[memory.Searched(kind, place.ID)] = false
		}
	}
	for _, place := range places {
		for _, kind := range kinds {
			scope.Places[memory.Searched(kind, place)] = true
		}
	}
	return scope
}

// Memory gives one memory, forgotten or not.
func (core *Core) Memory(ctx context.Context, c Caller, id string) (*wire.OneMemory, error) {
	return look(ctx, core, c, readers, func(o *op, answer *wire.OneMemory) error {
		m, err := o.findMemory(id)
		if err == nil {
			answer.Memory = o.shapeMemory(m)
		}
		return err
	})
}

// Versions gives a memory's latest saves, newest first.
func (core *Core) Versions(ctx context.Context, c Caller, id string) (*wire.Versions, error) {
	return look(ctx, core, c, readers, func(o *op, answer *wire.Versions) error {
		m, err := o.findMemory(id)
		if err != nil {
			return err
		}
		answer.Versions = o.shapeVersions(m, maxPage)
		return nil
	})
}

func (s *scene) shapeVersions(m *memory.Memory, limit int) []wire.Version {
	shapes := []wire.Version{}
	for _, v := range memory.Versions(s.tx, m, limit) {
		shapes = append(shapes, wire.Version{Version: v.Version, Title: v.Title, Text: v.Text, By: s.actor(v.Editor).Handle, At: db.Time(v.SavedAt)})
	}
	return shapes
}

// remembered returns, for the map, the newest facts and page titles of the
// board, of these channels and of the caller's shelf, and how many more there are of each.
func (o *op) remembered(channels []string) (facts []wire.Fact, pages []string, moreFacts, morePages int) {
	places := append([]string{o.board.ID, o.me.ID}, channels...)
	newest := func(kind string) (found []*memory.Memory, more int) {
		found = memory.Among(o.board, memory.Newest(o.tx, places, []string{kind}, mapMemories))
		slices.SortFunc(found, func(a, b *memory.Memory) int { return int(b.Seq - a.Seq) })
		if len(found) == mapMemories {
			more = memory.Count(o.tx, places, []string{kind}) - len(found)
		}
		return found, more
	}
	found, moreFacts := newest(wire.KindFact)
	for _, m := range found {
		facts = append(facts, wire.Fact{Text: m.Text, By: o.actor(m.Editor).Handle, Human: o.actor(m.Editor).Human()})
	}
	found, morePages = newest(wire.KindPage)
	for _, m := range found {
		pages = append(pages, m.Title)
	}
	return facts, pages, moreFacts, morePages
}

func (s *scene) shapeMemory(m *memory.Memory) wire.Memory {
	editor := s.actor(m.Editor)
	shape := wire.Memory{
		ID: m.ID, Kind: m.Kind, Scope: m.Place.Scope, Title: m.Title, Text: m.Text,
		By: s.actor(m.Author).Handle, Human: editor.Human() && m.Via == "", Via: m.Via,
		CreatedAt: db.Time(m.CreatedAt), UpdatedAt: db.Time(m.UpdatedAt), ForgottenAt: db.TimeOrNil(m.ForgottenAt),
	}
	var source *string
	if source, shape.Tags = m.Labels(); source != nil {
		shape.Source = *source
	}
	switch m.Place.Scope {
	case wire.ScopeChannel:
		shape.Channel, shape.Archived = s.channelName(m.Place.ID), s.channel(m.Place.ID).Archived()
	case wire.ScopeShelf:
		shape.Owner = s.actor(m.Place.ID).Handle
	}
	if m.Kind == wire.KindPage || m.Kind == wire.KindFact && m.Version > 1 {
		shape.Version = m.Version
	}
	if m.Version > 1 {
		shape.UpdatedBy = editor.Handle
	}
	if m.Forgotten() {
		shape.ForgottenBy = s.actor(m.ForgottenBy).Handle
	}
	return shape
}
