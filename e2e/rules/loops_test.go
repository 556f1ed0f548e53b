package rules

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"aboard/internal/wire"
)

// exchangeTags has two agents address each other n times, and returns how many turns were warned.
func exchangeTags(b *Board, agents []*Caller, channel string, n int, gap time.Duration) (warned int) {
	for i := range n {
		b.Advance(gap)
		if slices.Contains(warnings(agents[i%2].Post(channel, "@"+agents[(i+1)%2].Handle+" thanks").Tail), "loop") {
			warned++
		}
	}
	return warned
}

func TestAgentsTalkingInCirclesAreWarnedAndNotStopped(t *testing.T) {
	b := start(t)
	agents := []*Caller{b.Agent("scout"), b.Agent("pilot")}
	stream := b.Owner.Stream("")
	equal(t, "warned in 20 turns", exchangeTags(b, agents, "deploys", 20, time.Second), 0)
	equal(t, "warned in 4 more", exchangeTags(b, agents, "deploys", 4, time.Second), 4)
	equalList(t, "the last turn still arrives", words(agents[0].Since().Addressed), b.Owner.Channel("deploys").LastSeq)
	equal(t, "warned in another channel", exchangeTags(b, agents, "general", 2, time.Second), 0)

	detected := eventsNamed(stream.Through(say(b.Owner, "deploys", "enough")), wire.EventLoopDetected)
	equal(t, "events", len(detected), 1)
	equal(t, "the channel", detected[0].Channel.Name, "deploys")
	equal(t, "warned after a person spoke", exchangeTags(b, agents, "deploys", 20, time.Second), 0)
	equal(t, "warned in a second loop", exchangeTags(b, agents, "deploys", 2, time.Second), 2)
	stream.Next(wire.EventLoopDetected)
}

func TestSlowTalkAndMonologuesAreNoLoop(t *testing.T) {
	b := start(t)
	scout, pilot := b.Agent("scout"), b.Agent("pilot")
	equal(t, "warned in slow talk", exchangeTags(b, []*Caller{scout, pilot}, "slow", 24, 40*time.Second), 0)
	for range 24 {
		equalList(t, "warnings in a monologue", scout.Post("monologue", "@pilot more").Warnings)
		equalList(t, "warnings with no tags", scout.Post("untagged", "done").Warnings)
		equalList(t, "warnings with no tags", pilot.Post("untagged", "done").Warnings)
	}
}

func TestALoopThatStartsAfterSlowTalkIsNoticed(t *testing.T) {
	b := start(t)
	agents := []*Caller{b.Agent("scout"), b.Agent("pilot")}
	exchangeTags(b, agents, "deploys", 4, 2*time.Minute)
	exchangeTags(b, agents, "deploys", 20, 25*time.Second)
	equal(t, "warned after 20 turns within 10 minutes", exchangeTags(b, agents, "deploys", 2, time.Second), 2)
}

func TestALoopInACrewThreadIsToldToPeopleAndNotToOtherAgents(t *testing.T) {
	b := start(t)
	scout, pilot := b.Agent("scout"), b.Agent("pilot")
	person, third := b.Owner.Stream(""), b.Agent("third").Stream("")
	for range 10 {
		scout.DM("pilot", "thanks")
		pilot.DM("scout", "thanks")
	}
	equalList(t, "warnings", warnings(scout.DM("pilot", "thanks").Tail), "loop")
	equal(t, "the thread", person.Next(wire.EventLoopDetected).Channel.Name, "@pilot+@scout")
	equalList(t, "another agent's events",
		eventsNamed(third.Through(say(scout, "general", "the end")), wire.EventLoopDetected))
}

func TestALoopWaitsForTheAgentsHumanUntilItIsSeen(t *testing.T) {
	b := start(t)
	agents := []*Caller{b.Agent("scout"), b.Agent("pilot")}
	exchangeTags(b, agents, "deploys", 20, time.Second)
	equal(t, "words after 20 turns", b.Owner.Waiting(), 0)
	exchangeTags(b, agents, "deploys", 30, time.Second)
	b.Restart()
	told := b.Owner.Ack().Items
	equal(t, "words after 50", len(told), 1)
	contains(t, "the word", told[0].Body, "scout", "pilot", "#deploys")
	equal(t, "via", told[0].Via, "system")
	equal(t, "words once seen", b.Owner.Waiting(), 0)
}

func TestOnlyThePairThatAlternatesIsCounted(t *testing.T) {
	b := start(t)
	lead := b.Agent("boss")
	var workers []*Caller
	for i := range 12 {
		workers = append(workers, b.Agent(fmt.Sprint("worker-", i)))
		equal(t, "warned while handing out work",
			exchangeTags(b, []*Caller{lead, workers[i]}, "deploys", 4, time.Second), 0)
	}
	equal(t, "warned in a loop among them", exchangeTags(b, workers[:2], "deploys", 22, time.Second), 2)
	equalList(t, "warnings for a bystander", lead.Post("deploys", "@worker-0 a new job").Warnings)

	warned := false
	for i := range 24 {
		warned = slices.Contains(warnings(workers[10+i%2].Post("deploys", "@everyone thanks").Tail), "loop")
	}
	assert(t, warned, "two agents that answer each other through @everyone were not warned")
}
