package memory

import (
	"context"
	"slices"
	"strings"

	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/fault"
	"aboard/internal/input"
	"aboard/internal/search"
	"aboard/internal/wire"
)

// Recall gives the memories that best answer a plain question, or with none the newest.
func (s *Service) Recall(ctx context.Context, c board.Caller, q wire.RecallQuery) (*wire.Memories, error) {
	if err := board.Readers(c); err != nil {
		return nil, err
	}
	page, err := search.NewPage(q.Q, q.Limit, q.Offset)
	if err != nil {
		return nil, err
	}
	wanted, err := oneOf("kind", q.Kind, kinds)
	if err != nil {
		return nil, err
	}
	asked := strings.TrimSpace(q.Q) != ""
	if asked {
		s.search.Refresh(ctx, corpus(c.BoardID))
	}
	return board.Read(ctx, s.core, c, board.Readers, func(op *board.Op, answer *wire.Memories) error {
		known := knownPlaces(op)
		places, err := askedPlaces(op, q, known)
		if err != nil {
			return err
		}
		var ranking []int64
		switch {
		case q.Title != "" && !slices.Contains(wanted, wire.KindPage):
		case q.Title != "":
			ranking = titled(op.Tx, places, q.Title)
		case asked:
			ranking = corpus(c.BoardID).Find(op.DB, q.Q, searchScope(op, known, places, wanted), page.Needs())
		default:
			ranking = newest(op.Tx, places, wanted, page.Needs())
		}
		seqs, more := page.Cut(ranking)
		answer.Memories, answer.More = []wire.Memory{}, more
		for _, m := range listBySeq(op.Tx, seqs) {
			answer.Memories = append(answer.Memories, shape(op, m))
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

// askedPlaces returns the ids of the places that a query keeps to.
func askedPlaces(op *board.Op, q wire.RecallQuery, known []Place) ([]string, error) {
	scopes, err := oneOf("scope", q.Scope, []string{wire.ScopeBoard, wire.ScopeChannel, wire.ScopeShelf})
	var only Place
	switch {
	case err != nil:
	case q.Channel != "" && (q.Shelf != "" || !slices.Contains(scopes, wire.ScopeChannel)):
		err = errTwoPlaces()
	case q.Channel != "":
		only, err = findChannelPlace(op, q.Channel)
	case q.Shelf != "":
		only, err = findShelf(op, q.Shelf)
	}
	ids := []string{}
	for _, place := range known {
		if slices.Contains(scopes, place.Scope) && (only.ID == "" || only == place) {
			ids = append(ids, place.ID)
		}
	}
	return ids, err
}

func searchScope(op *board.Op, known []Place, places, wanted []string) search.Scope {
	scope := search.Scope{Places: map[string]bool{}, Authors: search.Authors(op.Tx)}
	for _, place := range known {
		for _, kind := range kinds {
			scope.Places[kind+place.ID] = false
		}
	}
	for _, place := range places {
		for _, kind := range wanted {
			scope.Places[kind+place] = true
		}
	}
	return scope
}

// Get gives one memory, forgotten or not.
func (s *Service) Get(ctx context.Context, c board.Caller, id string) (*wire.OneMemory, error) {
	return board.Read(ctx, s.core, c, board.Readers, func(op *board.Op, answer *wire.OneMemory) error {
		m, err := find(op, id)
		if err == nil {
			answer.Memory = shape(op, m)
		}
		return err
	})
}

// Versions gives a memory's latest saves, newest first.
func (s *Service) Versions(ctx context.Context, c board.Caller, id string) (*wire.Versions, error) {
	return board.Read(ctx, s.core, c, board.Readers, func(op *board.Op, answer *wire.Versions) error {
		m, err := find(op, id)
		if err == nil {
			answer.Versions = shapeVersions(op, m, input.MaxPage)
		}
		return err
	})
}

func shapeVersions(op *board.Op, m *Memory, limit int) []wire.Version {
	shapes := []wire.Version{}
	for _, v := range listVersions(op.Tx, m, limit) {
		shapes = append(shapes, wire.Version{
			Version: v.number, Title: v.title, Text: v.text, By: op.Actor(v.editor).Handle, At: db.Time(v.savedAt),
		})
	}
	return shapes
}

func shape(op *board.Op, m *Memory) wire.Memory {
	editor := op.Actor(m.Editor)
	source, tags := m.labels()
	out := wire.Memory{
		ID: m.ID, Kind: m.Kind, Scope: m.Place.Scope, Title: m.Title, Text: m.Text, Tags: tags,
		By: op.Actor(m.Author).Handle, Human: editor.Human() && m.Via == "", Via: m.Via,
		CreatedAt: db.Time(m.CreatedAt), UpdatedAt: db.Time(m.UpdatedAt), ForgottenAt: db.TimeOrNil(m.ForgottenAt),
		MayRevise: mayRevise(op, m, "") == nil, MayForget: !m.forgotten() && mayForget(op, m),
	}
	if source != nil {
		out.Source = *source
	}
	switch m.Place.Scope {
	case wire.ScopeChannel:
		out.Channel, out.Archived = op.ChannelName(m.Place.ID), op.Channel(m.Place.ID).Archived()
	case wire.ScopeShelf:
		out.Owner = op.Actor(m.Place.ID).Handle
	}
	if m.Kind == wire.KindPage || m.Kind == wire.KindFact && m.Version > 1 {
		out.Version = m.Version
	}
	if m.Version > 1 {
		out.UpdatedBy = editor.Handle
	}
	if m.forgotten() {
		out.ForgottenBy = op.Actor(m.ForgottenBy).Handle
	}
	return out
}
