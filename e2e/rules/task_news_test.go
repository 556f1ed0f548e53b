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
