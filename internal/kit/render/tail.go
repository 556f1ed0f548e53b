package render

import (
	"fmt"
	"maps"
	"slices"

	"aboard/internal/wire"
)

// Tail formats the end of a response: warnings, the map, and what the caller missed.
func Tail(t *wire.Tail) string {
	return Lines(
		Each(t.Warnings, func(w wire.Warning) string { return Join("Warning:", Problem(w.Code, w.Detail)) }),
		Paused(t.Paused),
		Map(t.Map),
		since(t.Since),
		waiting(t))
}

// waiting reports the number of waiting words. For a person, whose responses have no since, the hint adds --as me: in
// an agent's repository the bare command would acknowledge that agent's words.
func waiting(t *wire.Tail) string {
	command := "aboard inbox --ack" + If(t.Since == nil, " --as me")
	return If(t.Waiting > 0, Count(t.Waiting, "word")+" waiting: `"+command+"`")
}

// Paused says that the board is paused, if it is.
func Paused(p *wire.Paused) string {
	if p == nil {
		return ""
	}
	return Join("The board was paused by @"+p.By, "at", Time(p.At)+". Start nothing new until it resumes.")
}

// Map formats the map: a hand's channels, threads, flags and tasks, who is at work, recent messages and memories.
func Map(m *wire.Map) string {
	if m == nil {
		return ""
	}
	return Lines(
		If(m.Owner != "", "Your human: @"+Line(m.Owner)),
		List("Your channels", m.Channels),
		List("Your threads", m.Threads),
		Section("Your open flags", Each(m.Flags, Preview)),
		Section("Tasks", Each(m.Tasks, TaskLine)),
		Section("At work", Each(m.Crew, crewmate)),
		Section("Recent", Each(m.Recent, Preview)),
		Section("Remembered", Each(m.Facts, Fact)),
		If(len(m.Pages) > 0, "Pages: "+Keys(m.Pages)),
		List("Left out", Counts(m.More)))
}

func since(s *wire.Since) string {
	if s == nil {
		return ""
	}
	var more wire.SinceMore
	if s.More != nil {
		more = *s.More
	}
	return Lines(
		Section("Meanwhile", Lines(Each(s.Followed, Preview), Each(s.Steps, step))),
		List("More messages", Counts(more.Followed)),
		If(more.Channels > 0, "New messages in "+Count(more.Channels, "more channel")+"."),
		If(more.Steps > 0, Count(more.Steps, "earlier change")+" left out."),
		Section("For you", Each(s.Addressed, Word)),
		If(more.Addressed > 0, Count(more.Addressed, "more word")+" will follow."))
}

func step(s wire.Step) string {
	if s.Task != 0 {
		return taskStep(s)
	}
	who := Who(s.From, s.Hand, s.Human)
	switch s.Kind {
	case wire.StepCleared:
		return who + " cleared its status"
	case wire.StepExpired:
		return Join("Your status expired", If(len(s.Holds) > 0, "and you no longer hold "+Keys(s.Holds)))
	case wire.StepFreed:
		return Join(who, "no longer holds", Keys(s.Holds))
	}
	return Join(who, s.Kind, activity(s.Text, s.Holds))
}

// Counts lists names with their numbers, in order.
func Counts[N int | int64](by map[string]N) []string {
	var list []string
	for _, name := range slices.Sorted(maps.Keys(by)) {
		list = append(list, fmt.Sprintf("%s %d", name, by[name]))
	}
	return list
}
