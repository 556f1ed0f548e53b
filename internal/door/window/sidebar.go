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

	// maxListed bounds each list of the sidebar.
	maxListed = 60
)

// channelItem is a channel or a thread in a list.
type channelItem struct {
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

func (f *frame) channelItems(channels []wire.Channel, current string) []channelItem {
	items := make([]channelItem, len(channels))
	for i, c := range channels {
		items[i] = f.channelItem(c)
		items[i].Current = current == c.ID || strings.EqualFold("/c/"+current, items[i].Path)
	}
	slices.SortStableFunc(items, func(a, b channelItem) int { return cmp.Compare(a.Name, b.Name) })
	return items
}

func (f *frame) channelItem(c wire.Channel) channelItem {
	p := channelItem{Channel: c, Path: "/c/" + c.Name, Flags: f.Flags[c.ID]}
	if c.Kind == direct && !c.Ended {
		p.Peer = f.named[c.Name[1:]]
	}
	// A name that has been freed may come to mean another channel or thread.
	if c.ArchivedAt != nil || p.Ended {
		p.Path = "/c/" + c.ID
	}
	return p
}

// priority decides which entries stay when the sidebar cannot show them all. Higher wins.
func (p channelItem) priority() int {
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

// topByPriority keeps the entries of the highest priority, breaking ties by the latest post, in their original order.
func topByPriority(items []channelItem, limit int) []channelItem {
	if len(items) <= limit {
		return items
	}
	ranked := slices.SortedStableFunc(slices.Values(items), func(a, b channelItem) int {
		return cmp.Or(b.priority()-a.priority(), cmp.Compare(b.LastSeq, a.LastSeq))
	})
	kept := map[string]bool{}
	for _, p := range ranked[:limit] {
		kept[p.ID] = true
	}
	return slices.DeleteFunc(slices.Clone(items), func(p channelItem) bool { return !kept[p.ID] })
}

// listing is a list of the sidebar, and how many entries did not fit in it.
type listing struct {
	Places []channelItem
	More   int
}

// Listed picks what the sidebar shows. An ended thread leaves it once it has been read.
func (*frame) Listed(items []channelItem) listing {
	items = slices.DeleteFunc(slices.Clone(items), func(p channelItem) bool { return p.Ended && p.priority() < 2 })
	shown := topByPriority(items, maxListed)
	return listing{shown, len(items) - len(shown)}
}

// AllThreads lists the threads that have lost a member, or those that have not.
func (f *frame) AllThreads(ended bool) []channelItem {
	threads := slices.Concat(f.Threads, f.CrewThreads)
	return slices.DeleteFunc(threads, func(p channelItem) bool { return p.Ended != ended })
}
