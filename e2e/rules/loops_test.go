package rules

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"aboard/internal/wire"
)

// banter has two agents address each other n times, and returns how many turns were warned.
func banter(b *Board, agents []*Caller, channel string, n int, gap time.Duration) (warned int) {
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
	same(t, "warned in 20 turns", banter(b, agents, "deploys", 20, time.Second), 0)
	same(t, "warned in 4 more", banter(b, agents, "deploys", 4, time.Second), 4)
	list(t, "the last turn still arrives", words(agents[0].Since().Addressed), b.Owner.Channel("deploys").LastSeq)
	same(t, "warned in another channel", banter(b, agents, "general", 2, time.Second), 0)

	detected := named(stream.Through(say(b.Owner, "deploys", "enough")), wire.EventLoopDetected)
	same(t, "events", len(detected), 1)
	same(t, "the channel", detected[0].Channel.Name, "deploys")
	same(t, "warned after a person spoke", banter(b, agents, "deploys", 20, time.Second), 0)
	same(t, "warned in a second loop", banter(b, agents, "deploys", 2, time.Second), 2)
	stream.Next(wire.EventLoopDetected)
}

func TestSlowTalkAndMonologuesAreNoLoop(t *testing.T) {
	b := start(t)
	scout, pilot := b.Agent("scout"), b.Agent("pilot")
	same(t, "warned in slow talk", banter(b, []*Caller{scout, pilot}, "slow", 24, 40*time.Second), 0)
	for range 24 {
		list(t, "warnings in a monologue", scout.Post("monologue", "@pilot more").Warnings)
		list(t, "warnings with no tags", scout.Post("untagged", "done").Warnings)
		list(t, "warnings with no tags", pilot.Post("untagged", "done").Warnings)
	}
}

func TestALoopThatStartsAfterSlowTalkIsNoticed(t *testing.T) {
	b := start(t)
	agents := []*Caller{b.Agent("scout"), b.Agent("pilot")}
	banter(b, agents, "deploys", 4, 2*time.Minute)
	banter(b, agents, "deploys", 20, 25*time.Second)
	same(t, "warned after 20 turns within 10 minutes", banter(b, agents, "deploys", 2, time.Second), 2)
}

func TestALoopInACrewThreadIsToldToPeopleAndNotToOtherAgents(t *testing.T) {
	b := start(t)
	scout, pilot := b.Agent("scout"), b.Agent("pilot")
	person, third := b.Owner.Stream(""), b.Agent("third").Stream("")
	for range 10 {
		scout.DM("pilot", "thanks")
		pilot.DM("scout", "thanks")
	}
	list(t, "warnings", warnings(scout.DM("pilot", "thanks").Tail), "loop")
	same(t, "the thread", person.Next(wire.EventLoopDetected).Channel.Name, "@pilot+@scout")
	list(t, "another agent's events", named(third.Through(say(scout, "general", "the end")), wire.EventLoopDetected))
}

func TestALoopWaitsForTheAgentsHumanUntilItIsSeen(t *testing.T) {
	b := start(t)
	agents := []*Caller{b.Agent("scout"), b.Agent("pilot")}
	banter(b, agents, "deploys", 20, time.Second)
	same(t, "words after 20 turns", b.Owner.Waiting(), 0)
	banter(b, agents, "deploys", 30, time.Second)
	b.Restart()
	told := b.Owner.Ack().Items
	same(t, "words after 50", len(told), 1)
	contains(t, "the word", told[0].Body, "scout", "pilot", "#deploys")
	same(t, "via", told[0].Via, "system")
	same(t, "words once seen", b.Owner.Waiting(), 0)
}

func TestOnlyThePairThatAlternatesIsCounted(t *testing.T) {
	b := start(t)
	lead := b.Agent("boss")
	var workers []*Caller
	for i := range 12 {
		workers = append(workers, b.Agent(fmt.Sprint("worker-", i)))
		same(t, "warned while handing out work", banter(b, []*Caller{lead, workers[i]}, "deploys", 4, time.Second), 0)
	}
	same(t, "warned in a loop among them", banter(b, workers[:2], "deploys", 22, time.Second), 2)
	list(t, "warnings for a bystander", lead.Post("deploys", "@worker-0 a new job").Warnings)

	warned := false
	for i := range 24 {
		warned = slices.Contains(warnings(workers[10+i%2].Post("deploys", "@everyone thanks").Tail), "loop")
	}
	must(t, warned, "two agents that answer each other through @everyone were not warned")
}
