package rules

import (
	"fmt"
	"testing"
	"time"

	"aboard/internal/wire"
)

// boardAs has a person board an agent, which then handles its welcome.
func boardAs(b *Board, person *Caller, handle string) *Caller {
	boarded := as[wire.Boarded](person.Do("POST /v1/agents", M{"handle": handle}))
	agent := b.Bearer(boarded.Token)
	agent.Handle, agent.ID = boarded.Actor.Handle, boarded.Actor.ID
	agent.Ack()
	return agent
}

func offer(giver *Caller, agent, to string) *Response {
	return giver.Do("PUT /v1/agents/"+agent+"/handover", M{"to": to})
}

func accept(recipient *Caller, agent string) *Response {
	return recipient.Do("POST /v1/agents/"+agent+"/handover/accept", nil)
}

func TestRekeyingOnesOwnAgentEndsItsTokensAndHoldsAndWidensNoScope(t *testing.T) {
	b := start(t)
	grace := b.Invite("grace", "member")
	first := as[wire.Boarded](grace.Do("POST /v1/agents", M{"handle": "scout", "scopes": []string{"read", "post"}}))
	b.Bearer(first.Token).Status("busy", "schema")
	second := as[wire.Boarded](grace.Do("POST /v1/agents", M{"handle": "scout", "rejoin": true}))
	equal(t, "the agent", second.Actor.ID, first.Actor.ID)
	b.Bearer(first.Token).Get("/v1/whoami").Refused(401, "unauthorized")
	equalSet(t, "scopes", b.Bearer(second.Token).Whoami().Scopes, "read", "post")
	equal(t, "holds", len(as[wire.Holds](grace.Get("/v1/holds")).Holds), 0)
}

func TestAMemberCannotCloseTheHandOfSomeoneTheyOnceInvited(t *testing.T) {
	b := start(t)
	grace := b.Invite("grace", "admin")
	grace.Do("POST /v1/invites", M{"email": "lin@example.test"}).OK()
	lin := b.SignIn("lin@example.test", "")
	lin.Status("away")
	b.Owner.Do("PATCH /v1/people/grace", M{"role": "member"}).OK()
	grace.Do("DELETE /v1/actors/lin/hands/"+lin.Name(), nil).Refused(403, "forbidden")
}

func TestAMemberHasAtMost200Agents(t *testing.T) {
	b := start(t)
	grace := b.Invite("grace", "member")
	for i := range 200 {
		grace.Do("POST /v1/agents", M{"handle": fmt.Sprint("scout-", i)}).OK()
	}
	grace.Do("POST /v1/agents", M{"handle": "extra"}).Refused(409, "conflict")
	grace.Do("POST /v1/agents", M{"handle": "scout-0", "rejoin": true}).OK()
	grace.Do("DELETE /v1/agents/scout-0", nil).OK()
	grace.Do("POST /v1/agents", M{"handle": "extra"}).OK()
}

func TestASuggestedHandleNamesTheOwnerOrTheHostAndKeepsTheProject(t *testing.T) {
	b := start(t)
	b.Join("claude-shop")
	grace, key := b.Invite("grace", "member"), b.Bearer(b.Key)
	for _, c := range []struct {
		by                *Caller
		route, host, want string
	}{
		{key, "POST /v1/join", "Lab-3.example.test", "claude-shop-lab-3"},
		{key, "POST /v1/join", "lab-3", "claude-shop-ada"},
		{key, "POST /v1/join", "lab-3", "claude-shop-lab-3-2"},
		{key, "POST /v1/join", "", "claude-shop-ada-2"},
		{grace, "POST /v1/agents", "laptop", "claude-shop-grace"},
		{grace, "POST /v1/agents", "laptop", "claude-shop-laptop"},
		{grace, "POST /v1/agents", "localhost", "claude-shop-grace-2"},
	} {
		refusal := c.by.Do(c.route, M{"handle": "claude-shop", "host": c.host}).Refused(409, "handle_taken")
		equal(t, "the suggestion", refusal.Suggestion, c.want)
		equal(t, "the project of "+c.want,
			as[wire.Joined](c.by.Do(c.route, M{"handle": c.want, "host": c.host})).Actor.Project, "shop")
	}
	equal(t, "with no namesake", b.Join("codex-shop-ada").Whoami().Actor.Project, "shop-ada")
}

func TestAFlagWaitsForItsAgentsHumanFirst(t *testing.T) {
	b := start(t)
	grace := b.Invite("grace", "member")
	scout := boardAs(b, grace, "scout")
	flag := func(by *Caller, channel, body string) int64 {
		return by.Post(channel, M{"body": body, "metadata": M{"blocked": true}}).Message.Seq
	}
	listed := func(c *Caller, whom string) []int64 {
		return seqs(as[wire.Messages](c.Get("/v1/flags?for=%s", whom)).Messages)
	}
	plain, tagged := flag(scout, "shop", "which port?"), flag(scout, "shop", "@ada may I deploy?")
	private, ofAda := flag(scout, "@ada", "and the password?"), flag(b.Agent("cook"), "shop", "salt?")
	b.Owner.Ack()
	equalList(t, "for its human", listed(grace, "me"), plain, tagged)
	equalList(t, "not for her", listed(grace, "others"), ofAda)
	equalList(t, "for the person it addressed", listed(b.Owner, "me"), tagged, private, ofAda)
	equalList(t, "not for that person", listed(b.Owner, "others"), plain)
	equalList(t, "all", listed(b.Owner, ""), plain, tagged, private, ofAda)
	grace.Get("/v1/flags?for=ada").Refused(422, "invalid")

	b.Owner.Reply("shop", plain, "@scout 443")
	equalList(t, "after another's answer", listed(grace, "me"), tagged)
}

func TestAHandoverNeedsBothPeopleAndLeavesTheGiverNoWayIn(t *testing.T) {
	b := start(t)
	grace, scout := b.Invite("grace", "member"), b.Agent("scout")
	makeLead(b, "scout", true)
	asked := scout.Post("shop", M{"body": "which port?", "metadata": M{"blocked": true}}).Message.Seq
	accept(grace, "scout").Refused(404, "not_found")
	offer(b.Owner, "scout", "ada").Refused(422, "invalid")
	offer(b.Owner, "scout", "scout").Refused(404, "not_found")
	offer(b.Owner, "scout", "grace").OK()
	offer(b.Owner, "scout", "grace").OK()
	told := grace.Ack().Items
	equal(t, "words of the offer", len(told), 1)
	contains(t, "the offer", told[0].Body, "scout", "/agents")
	accept(b.Owner, "scout").Refused(403, "forbidden")
	equal(t, "the owner meanwhile", scout.Whoami().Actor.Owner, "ada")

	a := as[wire.OneActor](accept(grace, "scout")).Actor
	assert(t, a.Owner == "grace" && !a.Lead, "it is now %s", text(a))
	scout.Get("/v1/whoami").Refused(401, "unauthorized")
	tryJoin(b, M{"handle": "scout", "rejoin": true}).Refused(403, "forbidden")
	b.Owner.Do("POST /v1/agents/scout/tokens", nil).Refused(403, "forbidden")
	equalList(t, "her flags", seqs(as[wire.Messages](grace.Get("/v1/flags?for=me")).Messages), asked)
	again := b.Bearer(as[wire.Issued](grace.Do("POST /v1/agents/scout/tokens", nil)).Token)
	contains(t, "what the agent is told", text(again.Inbox().Items), "handed over", "`@grace`")
}

func TestAnOfferEndsWhenDeclinedWithdrawnReplacedOrOld(t *testing.T) {
	b := start(t)
	grace := b.Invite("grace", "member")
	b.Invite("lin", "member")
	b.Agent("scout")
	open := func() int { return len(as[wire.Handovers](grace.Get("/v1/handovers")).Handovers) }
	for _, end := range []func(){
		func() { grace.Do("DELETE /v1/agents/scout/handover", nil).OK() },
		func() { b.Owner.Do("DELETE /v1/agents/scout/handover", nil).OK() },
		func() { offer(b.Owner, "scout", "lin").OK() },
		func() { b.Advance(7 * 24 * time.Hour) },
	} {
		offer(b.Owner, "scout", "grace").OK()
		equal(t, "offers", open(), 1)
		end()
		equal(t, "offers afterwards", open(), 0)
		accept(grace, "scout").Refused(404, "not_found")
	}
}

func TestRemovingAPersonNamesTheAgentsThatEndAndThoseThatPass(t *testing.T) {
	b := start(t)
	grace, lin := b.Invite("grace", "admin"), b.Invite("lin", "member")
	b.Key = as[wire.Minted](grace.Do("POST /v1/boarding-key", nil)).Key
	keyed, paired := b.Agent("keyed"), pairAs(b, grace, M{"handle": "paired"})
	offer(grace, "keyed", "lin").OK()
	ends := []string{"the boarding key", "their ownership of @keyed, which passes to @ada", "the agent @paired"}
	unchanged(t, b, func() {
		equalList(t, "would end", as[wire.OneActor](b.Owner.Do("DELETE /v1/people/grace?dryRun", nil)).Ends, ends...)
	})
	b.Owner.Do("DELETE /v1/people/grace", nil).OK()
	b.Bearer(paired.Token).Get("/v1/whoami").Refused(401, "unauthorized")
	me := keyed.Whoami()
	equal(t, "the owner", me.Actor.Owner, "ada")
	contains(t, "what it is told", text(me.Since.Addressed), "`@ada`")
	accept(lin, "keyed").Refused(404, "not_found")
}

func TestWhatTheBoardWritesInAPersonsNameMarksNothingAsRead(t *testing.T) {
	b := start(t)
	grace := b.Invite("grace", "admin")
	b.Key = as[wire.Minted](grace.Do("POST /v1/boarding-key", nil)).Key
	offered, keyed := b.Agent("offered"), b.Agent("keyed")
	for _, c := range []*Caller{offered, keyed, grace} {
		c.DM("ada", "please read this")
	}
	b.Owner.Quiet().DM("grace", "and you this")

	offer(grace, "offered", "ada").OK()
	equal(t, "unread after an offer", grace.Channel("@ada").Unread, 1)
	accept(b.Owner, "offered").OK()
	equal(t, "unread from the giver", b.Owner.Channel("@grace").Unread, 2)
	b.Owner.Do("DELETE /v1/people/grace", nil).OK()
	for _, thread := range []string{"@offered", "@keyed"} {
		equal(t, "unread in "+thread, b.Owner.Channel(thread).Unread, 1)
	}
	keyed.DM("ada", "and this")
	b.Owner.Ack()
	equal(t, "unread after an ack", b.Owner.Channel("@keyed").Unread, 0)
}
