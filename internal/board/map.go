package board

import (
	"encoding/json"
	"slices"
	"unicode/utf8"

	"aboard/internal/store"
	"aboard/internal/wire"
)

// mapBudget leaves room, within 4,000 characters, for the owner, the field names and counts.
const mapBudget = 3740

// buildMap fills a hand's map with as much of the features' lists as fits.
func (op *Op) buildMap() *wire.Map {
	m := &wire.Map{}
	var sections []*MapSection
	for _, f := range op.Core.Features {
		if f.Map != nil {
			sections = append(sections, f.Map(op, m)...)
		}
	}
	m.More = fit(sections)
	slices.Reverse(m.Recent)
	return m
}

// Followed returns the active channels and the threads that the caller follows and may see.
func (op *Op) Followed() (all []*store.Channel) {
	for _, f := range op.ListFollows(op.Caller.ActorID) {
		if c := op.Channel(f.Channel); op.Viewer.Sees(c) && !c.Archived() {
			all = append(all, c)
		}
	}
	return all
}

// MapSection is one list of the map while it is being filled.
type MapSection struct {
	name string
	left int
	// take adds the next item if it fits in room, and returns its size, or 0.
	take func(room int) int
}

// NewMapSection offers items for a list of the map. beyond counts those that were not even offered.
func NewMapSection[T any](name string, into *[]T, items []T, beyond int) *MapSection {
	*into = []T{}
	return &MapSection{name: name, left: len(items) + beyond, take: func(room int) int {
		if len(*into) == len(items) {
			return 0
		}
		item := items[len(*into)]
		size := encodedSize(item)
		if size > room {
			return 0
		}
		*into = append(*into, item)
		return size
	}}
}

// encodedSize counts the characters that an item adds to a JSON list.
func encodedSize(item any) int {
	text, _ := json.Marshal(item) // Wire shapes always encode.
	return utf8.RuneCount(text) + 1
}

// fit takes items round-robin, so that no long list crowds out the others, and counts what was left out.
func fit(sections []*MapSection) (left map[string]int) {
	for room, before := mapBudget, 0; room != before; {
		before = room
		for _, s := range sections {
			if size := s.take(room); size > 0 {
				room -= size
				s.left--
			}
		}
	}
	left = map[string]int{}
	for _, s := range sections {
		if s.left > 0 {
			left[s.name] = s.left
		}
	}
	return left
}
