package rules

import (
	"testing"
	"time"
)

func TestTimesRecoverFromAClockThatRanAhead(t *testing.T) {
	b := start(t)
	one, two := pair(b, "scout")
	const year = 365 * 24 * time.Hour
	b.Advance(year)
	one.Status("migrating", "db")
	one.Post("general", "from next year")
	b.Restart()
	b.Advance(-year)

	first, second := two.Post("general", "today").Message, two.Post("general", "and again").Message
	same(t, "the time of a new message", first.CreatedAt, b.Now().UTC())
	must(t, second.CreatedAt.After(first.CreatedAt), "two messages have one time")
	two.Status("taking over", "db")
	list(t, "the steps of the former holder", stepKinds(stepsOfKind(one, "expired")), "expired")
	b.Restart()
	same(t, "when it was last seen", *b.Owner.Actor("scout").LastSeenAt, b.Now().UTC())
}

func TestTimesKeepTheirOrderWhenClocksDifferALittle(t *testing.T) {
	b := start(t)
	first := b.Owner.Post("general", "from a node that is ahead").Message
	b.Advance(-time.Minute)
	must(t, b.Owner.Post("general", "from one behind").Message.CreatedAt.After(first.CreatedAt), "time went back")
}
