package rules

import (
	"testing"
	"time"
)

func TestTimesRecoverFromAClockThatRanAhead(t *testing.T) {
	b := start(t)
	one, two := twoHands(b, "scout")
	const year = 365 * 24 * time.Hour
	b.Advance(year)
	one.Status("migrating", "db")
	one.Post("general", "from next year")
	b.Restart()
	b.Advance(-year)

	first, second := two.Post("general", "today").Message, two.Post("general", "and again").Message
	equal(t, "the time of a new message", first.CreatedAt, b.Now().UTC())
	assert(t, second.CreatedAt.After(first.CreatedAt), "two messages have one time")
	two.Status("taking over", "db")
	equalList(t, "the steps of the former holder", stepKinds(stepsOfKind(one, "expired")), "expired")
	b.Restart()
	equal(t, "when it was last seen", *b.Owner.Actor("scout").LastSeenAt, b.Now().UTC())
}

func TestTimesKeepTheirOrderWhenClocksDifferALittle(t *testing.T) {
	b := start(t)
	first := b.Owner.Post("general", "from a node that is ahead").Message
	b.Advance(-time.Minute)
	assert(t, b.Owner.Post("general", "from one behind").Message.CreatedAt.After(first.CreatedAt), "time went back")
}
