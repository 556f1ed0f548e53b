package door

import (
	"context"
	"net/http"

	"aboard/internal/input"
)

const (
	// itemBytes is the most that a message takes as JSON.
	itemBytes = 32 << 10
	// partBytes is room for one part of a list and its JSON.
	partBytes = 512 << 10
	// FewItems is the length of a list that is short enough to need no reservation.
	FewItems = 20
)

// budgets bound the memory of requests in flight. They are separate so that long pages cannot delay ordinary ones.
type budgets struct{ pages, longPages, lists, bodies *budget }

func newBudgets() *budgets {
	return &budgets{
		pages:     newBudget(16 * input.DefaultPage * itemBytes),
		longPages: newBudget(2 * input.MaxPage * itemBytes),
		lists:     newBudget(48 * partBytes),
		bodies:    newBudget(32 << 20),
	}
}

// Reserve waits until there is memory for an answer that lists up to so many messages. Call it before loading them.
// The reservation ends with the request or by [Release]. It shrinks to the size of an answer written in one piece.
// A request has one reservation, so a second call does nothing.
func Reserve(r *http.Request, actorID string, items int) error {
	s, bytes := stateOf(r.Context()), int64(items)*itemBytes
	switch {
	case items <= FewItems:
		return nil
	case items <= input.DefaultPage:
		return s.reserve(r.Context(), s.budgets.pages, actorID, bytes)
	}
	return s.reserve(r.Context(), s.budgets.longPages, actorID, bytes)
}

// ReserveList is [Reserve] for a list that is loaded in parts.
func ReserveList(r *http.Request, actorID string) error {
	s := stateOf(r.Context())
	return s.reserve(r.Context(), s.budgets.lists, actorID, partBytes)
}

func (s *requestState) reserve(ctx context.Context, from *budget, actorID string, bytes int64) error {
	s.reserving.Lock()
	defer s.reserving.Unlock()
	if s.reserved.Load() != nil {
		return nil
	}
	taken, err := from.take(ctx, actorID, bytes)
	s.reserved.Store(taken)
	return err
}

// Release ends a request's reservation early. It is safe to call at any time.
func Release(r *http.Request) { stateOf(r.Context()).reserved.Load().release() }
