package rules

import (
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"aboard/internal/wire"
)

func TestTheMapComesFirstAndAgainOnlyWhenAsked(t *testing.T) {
	b := start(t)
	mate := hand(b.Agent("codex-shop"), "one")
	said := sayMany(mate, "shop", "talk %d", 7)
	mate.Delete(said[6])
	mate.Post("unfollowed", "hello")
	mate.Status("testing", "db")
	agent := b.Join("claude-shop").Hand("one")

	first := agent.Status("writing", "api").Map
	assert(t, first != nil, "the first answer has no map")
	equalSet(t, "channels", first.Channels, "all-hands", "shop")
	equalList(t, "threads", first.Threads, "@ada")
	equal(t, "recent", previews(first.Recent), said[1:6])
	now := b.Now().UTC().Truncate(time.Second)
	equalSet(t, "crew", collect(first.Crew, func(c wire.Crewmate) string { return text(c) }),
		text(wire.Crewmate{
			Handle: "codex-shop", Hand: mate.Name(), Text: "testing", Holds: []string{"db"}, LastSeenAt: now,
		}),
		text(wire.Crewmate{
			Handle: "claude-shop", Hand: agent.Name(), Text: "writing", Holds: []string{"api"}, LastSeenAt: now,
		}))

	b.Restart()
	equal(t, "the second answer's map", agent.Whoami().Map, nil)
	equal(t, "the map on request", as[wire.Whoami](agent.Get("/v1/whoami?map=true")).Map, first)
	equal(t, "the map on request with since off", as[wire.Whoami](agent.Quiet().Get("/v1/whoami?map=true")).Map, first)
	assert(t, agent.Hand("two").Whoami().Map != nil, "a sibling got no map")
}

func TestTheMapOfABusyBoardIsCutAndCountsTheRest(t *testing.T) {
	b := start(t)
	agent := b.Agent("claude-shop")
	sayMany(agent, "shop", "%d "+strings.Repeat("talk ", 100), 5)
	for i := range 30 {
		agent.Post(fmt.Sprintf("%s-%d", strings.Repeat("x", 44), i), "hello")
		agent.Hand(fmt.Sprint("hand-", i)).Status(strings.Repeat("x", 200), fmt.Sprint(strings.Repeat("k", 100), i))
	}
	m := agent.Hand("late").Status("my own line", "my-key").Map
	size := utf8.RuneCountInString(text(m))
	assert(t, size <= 4400, "the map has %d characters", size)
	contains(t, "the map", text(m), "my own line", "my-key", `"shop"`)
	equalList(t, "channels, crew and previews, given or counted",
		[]int{
			len(m.Channels) + m.More["channels"], len(m.Crew) + m.More["crew"], len(m.Recent) + m.More["recent"],
		}, 32, 31, 5)
}

func TestOneHugeStatusDoesNotHideTheCrewFromTheMap(t *testing.T) {
	b := start(t)
	b.Agent("pilot").Hand("one").Status("a short line")
	keys := make([]string, 20)
	for i := range keys {
		keys[i] = fmt.Sprint(strings.Repeat("k", 198), i)
	}
	hoarder := hand(b.Agent("scout"), "one")
	hoarder.Status("a line with many keys", keys...)
	contains(t, "another's map", text(b.Join("mate").Whoami().Map), "a short line")
	contains(t, "its own map", text(as[wire.Whoami](hoarder.Get("/v1/whoami?map=true")).Map), "a line with many keys")
}
