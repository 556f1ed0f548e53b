package memory

import (
	"context"
	"iter"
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
// The caller's project comes first.
func (s *Service) Recall(ctx context.Context, c board.Caller, q wire.RecallQuery) (*wire.Memories, error) {
	return s.recall(ctx, c, q, func(op *board.Op, seqs []int64) []*Memory { return listBySeq(op.Tx, seqs) })
}

// RecallInParts is Recall for a page of any size. A large one has only its first memories,
// and rest loads the others as they are by then, less any that have been forgotten.
func (s *Service) RecallInParts(
	ctx context.Context, c board.Caller, q wire.RecallQuery,
) (found *wire.Memories, rest iter.Seq2[[]wire.Memory, error], err error) {
	var later [][]string
	found, err = s.recall(ctx, c, q, func(op *board.Op, seqs []int64) []*Memory {
		first, others := split(op.Tx, seqs, `SELECT seq, `+sizeSQL+` FROM memories WHERE board = $1 AND seq = ANY($2)`)
		for _, part := range others {
			later = append(later, idsOf(op.Tx, part)) // A save changes a memory's seq, and not its id.
		}
		return listBySeq(op.Tx, first)
	})
	return found, loadParts(ctx, s.core, c, later, shapeByID), err
}

func shapeByID(op *board.Op, ids []string) (shapes []wire.Memory) {
	for _, id := range ids {
		if m := get(op.Tx, id); m != nil && !m.forgotten() {
			shapes = append(shapes, shape(op, m))
		}
	}
	return shapes
}

// recall ranks memories, and answers with those that load gives for the page's seqs.
func (s *Service) recall(
	ctx context.Context, c board.Caller, q wire.RecallQuery, load func(*board.Op, []int64) []*Memory,
) (*wire.Memories, error) {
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
		own := projectOf(op)
		switch {
		case q.Title != "" && !slices.Contains(wanted, wire.KindPage):
		case q.Title != "":
			ranking = titled(op, places, q.Title)
		case asked:
			scope := searchScope(op, known, places, wanted)
			ranking = corpus(c.BoardID).Find(op.DB, q.Q, scope, own.needs(page))
			ranking = own.favour(op.Tx, ranking, q.Q, page.Needs())
		default:
			ranking = own.newest(op.Tx, places, wanted, page.Needs())
		}
		seqs, more := page.Cut(ranking)
		answer.Memories, answer.More = []wire.Memory{}, more
		for _, m := range load(op, seqs) {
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

// Versions gives a page of a memory's saves, newest first. With before at 0 it starts at the present one.
func (s *Service) Versions(
	ctx context.Context, c board.Caller, id string, before int, limit *int,
) (*wire.Versions, error) {
	return board.Read(ctx, s.core, c, board.Readers, func(op *board.Op, answer *wire.Versions) error {
		size, err := input.PageSize(limit, input.MaxPage)
		if err != nil {
			return err
		}
		m, err := find(op, id)
		if err == nil {
			versions := shapeVersions(op, m, before, size+1)
			answer.Versions, answer.More = versions[:min(len(versions), size)], len(versions) > size
		}
		return err
	})
}

func shapeVersions(op *board.Op, m *Memory, before, limit int) []wire.Version {
	shapes := []wire.Version{}
	for _, v := range listVersions(op.Tx, m, before, limit) {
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
		By: op.Actor(m.Author).Handle, Project: m.Project, Human: editor.Human() && m.Via == "", Via: m.Via,
		CreatedAt: db.Time(m.CreatedAt), UpdatedAt: db.Time(m.UpdatedAt), ForgottenAt: db.TimeOrNil(m.ForgottenAt),
		MayRevise: mayRevise(op, m, "") == nil, MayForget: mayForget(op, m) == nil,
		MayErase: mayErase(op, m),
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
