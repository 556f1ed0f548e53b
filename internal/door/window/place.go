package window

import (
	"cmp"
	"slices"
	"strings"

	"aboard/internal/wire"
)

const (
	general  = "general"
	allHands = "all-hands"
	direct   = "direct"
	regular  = "channel"

	// mostListed bounds each list of the sidebar.
	mostListed = 60
)

// place is a channel or a thread in a list.
type place struct {
	wire.Channel
	Path    string
	Current bool
	Flags   int
	// Peer is the other member of a person's own thread, if still active.
	Peer *wire.Actor
}

// rank puts the board's own two channels first, and muted ones last.
func rank(c wire.Channel) int {
	switch {
	case c.Name == general:
		return 0
	case c.Kind == allHands:
		return 1
	case c.Muted:
		return 3
	}
	return 2
}

func (f *frame) places(channels []wire.Channel, current string) []place {
	places := make([]place, len(channels))
	for i, c := range channels {
		places[i] = f.place(c)
		places[i].Current = current == c.ID || strings.EqualFold("/c/"+current, places[i].Path)
	}
	slices.SortStableFunc(places, func(a, b place) int { return cmp.Compare(a.Name, b.Name) })
	return places
}

func (f *frame) place(c wire.Channel) place {
	p := place{Channel: c, Path: "/c/" + c.Name, Flags: f.Flags[c.ID]}
	if c.Kind == direct && !c.Ended {
		p.Peer = f.named[c.Name[1:]]
	}
	// A name that has been freed may come to mean another channel or thread.
	if c.ArchivedAt != nil || p.Ended {
		p.Path = "/c/" + c.ID
	}
	return p
}

// urgency orders the places that do not all fit.
func (p place) urgency() int {
	switch {
	case p.Current || p.Common:
		return 3
	case p.Flags > 0 || p.Waiting > 0:
		return 2
	case p.Muted:
		return 0
	}
	return 1
}

// busiest keeps, in their order, the places that matter most, and among those the ones last spoken in.
func busiest(places []place, most int) []place {
	if len(places) <= most {
		return places
	}
	ranked := slices.SortedStableFunc(slices.Values(places), func(a, b place) int {
		return cmp.Or(b.urgency()-a.urgency(), cmp.Compare(b.LastSeq, a.LastSeq))
	})
	kept := map[string]bool{}
	for _, p := range ranked[:most] {
		kept[p.ID] = true
	}
	return slices.DeleteFunc(slices.Clone(places), func(p place) bool { return !kept[p.ID] })
}

// listing is a list of the sidebar, and how many places did not fit in it.
type listing struct {
	Places []place
	More   int
}

// Listed picks what the sidebar shows. An ended thread leaves it once it has been read.
func (*frame) Listed(places []place) listing {
	places = slices.DeleteFunc(slices.Clone(places), func(p place) bool { return p.Ended && p.urgency() < 2 })
	shown := busiest(places, mostListed)
	return listing{shown, len(places) - len(shown)}
}

// AllThreads lists the threads that have lost a member, or those that have not.
func (f *frame) AllThreads(ended bool) []place {
	return slices.DeleteFunc(slices.Concat(f.Threads, f.CrewThreads), func(p place) bool { return p.Ended != ended })
}
