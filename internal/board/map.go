package board

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"unicode/utf8"

	"aboard/internal/board/channel"
	"aboard/internal/board/hand"
	"aboard/internal/board/message"
	"aboard/internal/wire"
)

const (
	// mapBudget leaves room, within 4,000 characters, for the field names and counts.
	mapBudget = 3800
	mapRecent = 5
	// mapHolds is how many characters of keys one hand can take up.
	mapHolds = 1200
)

// drawMap orients a hand: where it listens, who is at work, what was last said, and what is known.
func (o *op) drawMap() *wire.Map {
	var channels, threads, remembering []string
	for _, c := range o.followed() {
		if c.Direct() {
			threads = append(threads, o.channelName(c.ID))
		} else {
			channels, remembering = append(channels, c.Name), append(remembering, c.ID)
		}
	}
	var recent []wire.Preview
	if home, _ := o.projectChannel(o.me.Project); home != nil {
		for _, m := range message.Latest(o.tx, home.ID, mapRecent) {
			recent = append(recent, o.shapePreview(m))
		}
	}
	facts, pages, moreFacts, morePages := o.remembered(remembering)
	flags, moreFlags := o.ownFlags()

	chart := &wire.Map{}
	chart.More = fit(
		list("flags", &chart.Flags, flags, moreFlags),
		list("crew", &chart.Crew, o.crewAtWork(), 0),
		list("channels", &chart.Channels, channels, 0),
		list("threads", &chart.Threads, threads, 0),
		list("recent", &chart.Recent, recent, 0),
		list("facts", &chart.Facts, facts, moreFacts),
		list("pages", &chart.Pages, pages, morePages),
	)
	slices.Reverse(chart.Recent)
	if o.heeded() {
		for _, preview := range chart.Recent {
			o.carried = append(o.carried, preview.Seq)
		}
	}
	// With since off the map was asked for, as by a hook that passes it on to the model.
	if !o.hand.Mapped {
		o.hand.Mapped = true
		o.hand.Changed()
	}
	return chart
}

// followed returns the active channels and the threads that the caller follows and may see, by name.
func (o *op) followed() []*channel.Channel {
	var all []*channel.Channel
	for _, f := range channel.Follows(o.board, o.me.ID) {
		if c := o.channel(f.Channel); o.viewer.Sees(c) && !c.Archived() {
			all = append(all, c)
		}
	}
	slices.SortFunc(all, func(a, b *channel.Channel) int { return cmp.Compare(o.channelName(a.ID), o.channelName(b.ID)) })
	return all
}

// crewAtWork lists the hands that have a status, those nearest to the caller first.
func (o *op) crewAtWork() []wire.Crewmate {
	distance := func(h *hand.Hand) int {
		switch a := o.actor(h.Actor); {
		case a.ID == o.me.ID:
			return 0
		case a.Human() || a.Project == o.me.Project:
			return 1
		}
		return 2
	}
	hands := o.withOwn(hand.AtWork(o.board, o.now))
	slices.SortStableFunc(hands, func(a, b *hand.Hand) int { return distance(a) - distance(b) })
	var crew []wire.Crewmate
	for _, h := range hands {
		if a := o.actor(h.Actor); h.Working(o.now) {
			crew = append(crew, wire.Crewmate{Handle: a.Handle, Human: a.Human(), Hand: h.Name, Text: h.Status, Holds: someHolds(h.Holds)})
		}
	}
	return crew
}

func someHolds(keys []string) []string {
	spent := 0
	for i, key := range keys {
		if spent += utf8.RuneCountInString(key); spent > mapHolds {
			return append(slices.Clone(keys[:i]), fmt.Sprintf("… and %d more", len(keys)-i))
		}
	}
	return keys
}

// section is one list of the map while it is being filled.
type section struct {
	name string
	left int
	// take adds the next item if it fits the room, and returns its size, or 0.
	take func(room int) int
}

func list[T any](name string, into *[]T, items []T, beyond int) *section {
	*into = []T{}
	return &section{name: name, left: len(items) + beyond, take: func(room int) int {
		if len(*into) == len(items) {
			return 0
		}
		item := items[len(*into)]
		text, _ := json.Marshal(item) // Wire shapes always encode.
		size := utf8.RuneCount(text) + 1
		if size > room {
			return 0
		}
		*into = append(*into, item)
		return size
	}}
}

// fit takes one item from each list in turn, so that no long list crowds out
// the others, and counts what was left out.
func fit(sections ...*section) (left map[string]int) {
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
