package memory

import (
	"slices"

	"aboard/internal/board"
	"aboard/internal/fault"
	"aboard/internal/input"
	"aboard/internal/store"
	"aboard/internal/wire"
)

// Place is where a memory is kept: the board, a channel or an agent's shelf, by its id.
type Place struct{ Scope, ID string }

// knows is the one rule of who sees which memory: all of it, except that a shelf is for its agent and for people.
func knows(v store.Viewer, place Place) bool {
	return place.Scope != wire.ScopeShelf || v.Human || place.ID == v.Actor
}

func boardPlace(tx *board.Tx) Place { return Place{wire.ScopeBoard, tx.BoardID} }

// shelves returns the shelf of every agent that the board has had.
func shelves(tx *board.Tx) (all []Place) {
	for _, a := range tx.ListActorsEver(func(a store.Actor) bool { return !a.Human() }) {
		all = append(all, Place{wire.ScopeShelf, a.ID})
	}
	return all
}

// knownPlaces returns every place whose memories the caller may see.
func knownPlaces(op *board.Op) []Place {
	places := []Place{boardPlace(op.Tx)}
	for _, c := range op.ListChannels() {
		if c.Kind == store.Regular {
			places = append(places, Place{wire.ScopeChannel, c.ID})
		}
	}
	return append(places, slices.DeleteFunc(shelves(op.Tx), func(p Place) bool { return !knows(op.Viewer, p) })...)
}

func errTwoPlaces() error {
	return fault.New(fault.Invalid, "A memory is in one place. Name a channel or a shelf, not both.")
}

func findChannelPlace(op *board.Op, ref string) (Place, error) {
	c, err := op.FindChannel(ref)
	if err != nil {
		return Place{}, err
	}
	if c.Kind != store.Regular {
		return Place{}, fault.New(fault.Invalid, "Direct threads and all-hands hold no memory. "+
			"Use a regular channel, your shelf, or no place for the whole board.")
	}
	return Place{wire.ScopeChannel, c.ID}, nil
}

func findShelf(op *board.Op, ref string) (Place, error) {
	owner, err := op.FindActor(ref)
	if err != nil {
		return Place{}, err
	}
	place := Place{wire.ScopeShelf, owner.ID}
	switch {
	case owner.Human():
		return place, fault.New(fault.Invalid,
			"Only agents have shelves. Name an agent's, or use the board or a channel.")
	case !knows(op.Viewer, place):
		return place, fault.New(fault.NotFound, "An agent knows no shelf but its own.")
	}
	return place, nil
}

// checkOpen refuses a place that takes no more saves.
func checkOpen(op *board.Op, place Place) error {
	if place.Scope == wire.ScopeChannel && op.Channel(place.ID).Archived() {
		return board.ErrArchived(op.Channel(place.ID))
	}
	return nil
}

// find returns the memory that a caller named.
func find(op *board.Op, id string) (*Memory, error) {
	if m := get(op.Tx, input.ID(id)); m != nil && knows(op.Viewer, m.Place) {
		return m, nil
	}
	return nil, fault.New(fault.NotFound, "There is no such memory. Name one by the id that recall gives.")
}
