package rules

import (
	"testing"
	"time"

	"aboard/internal/wire"
)

func TestAStreamOrAWaitMakesAnActorLive(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	equal(t, "live after plain calls", b.Owner.Actor("scout").Live, false)

	first, second := scout.Stream(""), scout.Stream("")
	equalList(t, "addressed", b.Owner.Post("general", "@scout hello").Addressed,
		wire.Addressee{Handle: "scout", Live: true})
	first.Close()
	second.Through(say(b.Owner, "general", "one is left"))
	equal(t, "live with one stream left", b.Owner.Actor("scout").Live, true)
	second.Close()
	b.AwaitLive("scout", false)

	scout.Ack()
	wait := scout.Wait(wire.InboxQuery{})
	awaitWords := b.Owner.DM("scout", "wake up")
	equalList(t, "addressed", awaitWords.Addressed, wire.Addressee{Handle: "scout", Live: true})
	equalList(t, "watching", awaitWords.Watching, "scout")
	wait().OK()
	b.AwaitLive("scout", false)
}

func TestWatchingNamesThoseLiveOnTheChannel(t *testing.T) {
	b := start(t)
	author, follower, narrow, muter := b.Agent("author"), b.Agent("follower"), b.Agent("narrow"), b.Agent("muter")
	author.Post("deploys", "hello")
	author.Post("billing", "hello")
	follower.Follow("deploys")
	narrow.Follow("deploys")
	muter.Mute("deploys")
	b.Agent("away").Follow("deploys")
	b.Owner.Mute("billing")
	for _, c := range []*Caller{author.Hand("sibling"), follower, follower.Hand("two"), muter, b.Owner} {
		c.Stream("")
	}
	narrow.Stream("channels=billing")

	for channel, want := range map[string][]string{
		"deploys": {"ada", "follower"}, "billing": {"narrow"}, "general": {"ada"},
		"all-hands": {"ada", "follower", "muter"}, "@muter": {"muter"}, "@narrow": nil,
	} {
		equalSet(t, "watching "+channel, author.Post(channel, "who is there?").Watching, want...)
	}
	muter.Follow("deploys")
	equalSet(t, "watching after a follow", author.Post("deploys", "and now?").Watching, "ada", "follower", "muter")
}

func TestLastSeenFollowsRequestsThatWriteNothing(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	for _, c := range []*Caller{scout, scout.Quiet()} {
		b.Advance(6 * time.Second)
		c.Whoami()
		seen := b.Owner.Actor("scout").LastSeenAt
		assert(t, seen != nil && b.Now().Sub(*seen) <= 5*time.Second, "last seen at %v, called at %v", seen, b.Now())
	}
}

func TestNobodyIsLiveAfterARestart(t *testing.T) {
	b := start(t)
	stream := b.Agent("scout").Stream("")
	b.Restart()
	stream.Rest()
	equal(t, "live", b.Owner.Actor("scout").Live, false)
}
