package board

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"unicode/utf8"

	"aboard/internal/store"
	"aboard/internal/wire"
)

const (
	// mapBudget leaves room, within 4,000 characters, for the owner, the field names and counts.
	mapBudget = 3740
	mapRecent = 5
	// mapCrew is how many of the latest statuses it chooses from.
	mapCrew = 100
	// mapHolds is how many characters of keys one hand can take up.
	mapHolds = 1200
)

// buildMap orients a hand: what it follows, who is at work, what was last said, and what the features add.
func (op *Op) buildMap() *wire.Map {
	var channels, threads []string
	for _, c := range op.Followed() {
		if c.Direct() {
			threads = append(threads, op.ChannelName(c.ID))
		} else {
			channels = append(channels, c.Name)
		}
	}
	slices.Sort(channels)
	slices.Sort(threads)
	var recent []wire.Preview
	if home, _ := op.ProjectChannel(op.Me().Project); home != nil {
		for _, m := range op.ListLatestMessages(home.ID, mapRecent) {
			recent = append(recent, op.ShapePreview(m))
		}
	}
	m := &wire.Map{}
	if me := op.Me(); !me.Human() {
		m.Owner = op.Actor(me.Sponsor).Handle
	}
	crew, beyond := op.crewAtWork()
	sections := []*MapSection{
		NewMapSection("crew", &m.Crew, crew, beyond),
		NewMapSection("channels", &m.Channels, channels, 0),
		NewMapSection("threads", &m.Threads, threads, 0),
		NewMapSection("recent", &m.Recent, recent, 0),
	}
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

// crewAtWork lists the hands that have a status: the caller's, its siblings, people and its project, then the rest.
func (op *Op) crewAtWork() (crew []wire.Crewmate, beyond int) {
	me := op.Me()
	distance := func(h *store.Hand) int {
		switch a := op.Actor(h.Actor); {
		case h.ID == op.Caller.HandID:
			return 0
		case a.ID == me.ID:
			return 1
		case a.Human() || a.Project == me.Project:
			return 2
		}
		return 3
	}
	hands := op.ListWorkingHands(mapCrew)
	if len(hands) == mapCrew {
		if own := op.myHand(); own.Working(op.Now) && own.StepSeq < hands[mapCrew-1].StepSeq {
			hands = append(hands, own)
		}
		beyond = op.CountWorkingHands() - len(hands)
	}
	slices.SortStableFunc(hands, func(a, b *store.Hand) int { return cmp.Compare(distance(a), distance(b)) })
	for _, h := range hands {
		a := op.Actor(h.Actor)
		crew = append(crew, wire.Crewmate{
			Handle: a.Handle, Human: a.Human(), Hand: h.Name, Text: h.Status, Holds: someHolds(h.Holds),
			Where: h.Where, LastSeenAt: op.lastCall(h),
		})
	}
	return crew, beyond
}

func someHolds(keys []string) []string {
	spent := 0
	for i, key := range keys {
		spent += utf8.RuneCountInString(key)
		if spent > mapHolds {
			return append(keys[:i:i], fmt.Sprintf("… and %d more", len(keys)-i))
		}
	}
	return keys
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
