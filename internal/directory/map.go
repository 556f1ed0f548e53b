package directory

import (
	"cmp"
	"fmt"
	"slices"
	"unicode/utf8"

	"aboard/internal/board"
	"aboard/internal/store"
	"aboard/internal/wire"
)

const (
	mapRecent = 5
	// mapCrew is how many of the latest statuses it chooses from.
	mapCrew = 100
	// mapHolds is how many characters of keys one hand can take up.
	mapHolds = 1200
)

// Feature is the package's part in the kernel's work.
func (*Service) Feature() board.Feature {
	return board.Feature{Name: "directory", Map: mapSections, OnPost: warnOfNearTags}
}

// mapSections orients a hand: whose it is, what it follows, who is at work, and what was last said.
func mapSections(op *board.Op, m *wire.Map) []*board.MapSection {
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
	if me := op.Me(); !me.Human() {
		m.Owner = op.Actor(me.Sponsor).Handle
	}
	crew, beyond := crewAtWork(op)
	return []*board.MapSection{
		board.NewMapSection("crew", &m.Crew, crew, beyond),
		board.NewMapSection("channels", &m.Channels, channels, 0),
		board.NewMapSection("threads", &m.Threads, threads, 0),
		board.NewMapSection("recent", &m.Recent, recent, 0),
	}
}

// crewAtWork lists the hands that have a status: the caller's, its siblings, people and its project, then the rest.
func crewAtWork(op *board.Op) (crew []wire.Crewmate, beyond int) {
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
		if own := op.MyHand(); own.Working(op.Now) && own.StepSeq < hands[mapCrew-1].StepSeq {
			hands = append(hands, own)
		}
		beyond = op.CountWorkingHands() - len(hands)
	}
	slices.SortStableFunc(hands, func(a, b *store.Hand) int { return cmp.Compare(distance(a), distance(b)) })
	for _, h := range hands {
		a := op.Actor(h.Actor)
		crew = append(crew, wire.Crewmate{
			Handle: a.Handle, Human: a.Human(), Hand: h.Name, Text: h.Status, Holds: someHolds(h.Holds),
			Where: h.Where, LastSeenAt: op.LastCall(h),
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
