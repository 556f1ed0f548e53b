package rules

import (
	"testing"
	"time"
)

func TestEveryHandThatLostATaskIsTold(t *testing.T) {
	b := start(t)
	one, two := twoHands(b, "scout")
	three := hand(one, "three")
	task := assign(b.Owner, "shop", "@scout migrate")
	for _, sleeper := range []*Caller{one, two} {
		tryTake(sleeper, task).OK()
		b.Advance(time.Hour)
	}
	tryTake(three, task).OK()
	equalList(t, "the first one's steps", taskSteps(one.Since().Steps), step("expired", task))

	tryDone(b.Owner, "shop", task, true).OK()
	equalList(t, "the second one's", taskSteps(two.Since().Steps), step("done", task))
	tryDone(b.Owner, "shop", task, false).OK()
	equalList(t, "after it was closed and reopened", taskSteps(three.Since().Steps),
		step("expired", task), step("ready", task))
}

func TestAHandThatClosesATaskLateIsNotToldToTakeItAgain(t *testing.T) {
	b := start(t)
	scout := hand(b.Agent("scout"), "one")
	task := assign(b.Owner, "shop", "@scout migrate")
	tryTake(scout, task).OK()
	b.Advance(time.Hour)
	closed := scout.Post("shop", M{"body": "merged", "replyTo": task, "done": true})
	equalList(t, "its steps", taskSteps(closed.Since.Steps))
}

func TestATaskIsReadyEachTimeThatItIsGivenBack(t *testing.T) {
	b := start(t)
	one, two := twoHands(b, "claude-shop")
	task := assign(b.Owner, "shop", "migrate")
	for range 3 {
		equalList(t, "steps", taskSteps(two.Since().Steps), step("ready", task))
		tryTake(one, task).OK()
		one.Do("POST /v1/tasks/release", M{"seq": task}).OK()
	}
}

func TestAnAimedTaskIsLeftToItsHandFromWhenItIsReady(t *testing.T) {
	b := start(t)
	one, two := twoHands(b, "scout")
	first := assign(b.Owner, "shop", "@ada plan")
	task := assign(b.Owner, "shop", handTag(two)+" migrate", first)
	b.Advance(20 * time.Minute)
	tryDone(b.Owner, "shop", first, true).OK()
	equalList(t, "who wakes", []bool{wakes(one), wakes(two)}, false, true)
	equalList(t, "the sibling's steps", taskSteps(one.Since().Steps))
	equalList(t, "the hand's own", taskSteps(two.Since().Steps), step("ready", task))
	equal(t, "what the sibling gets", takeNext(one), 0)
	b.Advance(5 * time.Minute)
	equal(t, "the sibling wakes after five minutes", wakes(one), true)
	equal(t, "what it gets then", takeNext(one), task)
}

func TestAnAimedTaskThatIsGivenBackIsForItsSiblingsAtOnce(t *testing.T) {
	b := start(t)
	one, two := twoHands(b, "scout")
	task := assign(b.Owner, "shop", handTag(two)+" migrate")
	tryTake(two, task).OK()
	two.Do("POST /v1/tasks/release", M{"seq": task}).OK()
	equal(t, "the sibling wakes", wakes(one), true)
	equal(t, "what it gets", takeNext(one), task)
}
