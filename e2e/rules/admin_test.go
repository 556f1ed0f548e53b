package rules

import (
	"fmt"
	"net/url"
	"testing"

	"aboard/internal/boardtest"
	"aboard/internal/fault"
	"aboard/internal/wire"
)

func people(b *Board) map[string]wire.Person {
	all := map[string]wire.Person{}
	for _, p := range as[wire.People](b.Owner.Get("/v1/people")).People {
		all[p.Handle] = p
	}
	return all
}

func TestAnInvitationIsListedResentAndJoinsOnArrival(t *testing.T) {
	b := start(t)
	stream := b.Owner.Stream("")
	joins := func() int {
		return len(eventsNamed(stream.Through(say(b.Owner, "general", "so far")), wire.EventActorJoined))
	}
	b.Owner.Do("POST /v1/invites", M{"email": "grace@example.com"}).OK()
	grace := people(b)["grace"]
	assert(t, grace.Invited && grace.Email == "grace@example.com" && grace.Invitation.State == wire.InvitationPrinted,
		"listed as %s", text(grace))
	equal(t, "joins", joins(), 0)
	contains(t, "a second invitation",
		b.Owner.Do("POST /v1/invites", M{"email": "grace@example.com"}).Refused(409, fault.Conflict).Detail, "Resend")

	first := boardtest.Code(b.Console())
	b.Owner.Do("POST /v1/invites/grace/resend", nil).OK()
	assert(t, boardtest.Code(b.Console()) != first, "no new link was printed")
	b.Redeem(boardtest.Code(b.Console()))
	grace = people(b)["grace"]
	assert(t, !grace.Invited && grace.Invitation == nil, "listed as %s", text(grace))
	equal(t, "joins", joins(), 1)
	b.Owner.Do("POST /v1/invites/grace/resend", nil).Refused(409, fault.Conflict)
}

func TestARoleChangesAndAMemberKeepsNoWayIn(t *testing.T) {
	b := start(t)
	grace := b.Invite("grace", "member")
	setRole := func(body M) wire.OneActor { return as[wire.OneActor](b.Owner.Do("PATCH /v1/people/grace", body)) }
	equal(t, "role", setRole(M{"role": " Admin "}).Actor.Role, "admin")
	key := as[wire.Minted](grace.Do("POST /v1/boarding-key", nil)).Key
	grace.Do("POST /v1/invites", M{"email": "alias@example.com", "role": "admin"}).OK()
	grace.Do("PATCH /v1/people/ada", M{"role": "member"}).Refused(403, fault.Forbidden)
	b.Owner.Do("PATCH /v1/people/grace", M{"role": "owner"}).Refused(422, fault.Invalid)

	ends := []string{"the boarding key", "the invitation of @alias"}
	unchanged(t, b, func() { equalList(t, "would end", setRole(M{"role": "member", "dryRun": true}).Ends, ends...) })
	equalList(t, "ended", setRole(M{"role": "member"}).Ends, ends...)
	grace.Get("/v1/audit").Refused(403, fault.Forbidden)
	b.Bearer(key).Do("POST /v1/join", M{"handle": "late"}).Refused(401, fault.Unauthorized)
	equal(t, "people", len(people(b)), 2)
}

func TestWhatARemovalOrAnArchivingEndsIsNamedFirst(t *testing.T) {
	b := start(t)
	grace, agent := b.Invite("grace", "admin"), b.Agent("claude-shop")
	grace.Do("POST /v1/boarding-key", nil).OK()
	grace.Do("POST /v1/inbound-hooks", M{"name": "CI", "channel": "shop"}).OK()
	grace.Do("POST /v1/webhooks", M{
		"url": "https://receiver.example/x", "name": "Pager", "events": []string{"message.addressed"},
		"channel": "shop", "actor": "claude-shop",
	}).OK()
	grace.Do("POST /v1/agents", M{"handle": "cook"}).OK()
	agent.Post("shop", M{"body": "stuck", "metadata": M{"blocked": true}})
	agent.Status("busy", "a", "b")
	ends := func(route string, body any) []string { return as[wire.OneActor](b.Owner.Do(route, body)).Ends }

	ofGrace := []string{"the boarding key", "the inbound hook CI", "the webhook Pager", "the agent @cook"}
	ofShop := []string{"the posts of the inbound hook CI", "what the webhook Pager hears there", "1 open flag"}
	unchanged(t, b, func() {
		equalList(t, "of a person", ends("DELETE /v1/people/grace?dryRun=true", nil), ofGrace...)
		equalList(t, "of an agent", ends("DELETE /v1/agents/claude-shop?dryRun", nil),
			"what the webhook Pager hears of it", "1 open flag", "2 holds")
		equalList(t, "of a channel",
			as[wire.OneChannel](b.Owner.Do("POST /v1/channels/shop/archive", M{"dryRun": true})).Ends, ofShop...)
	})
	equalList(t, "of a channel", as[wire.OneChannel](b.Owner.Do("POST /v1/channels/shop/archive", nil)).Ends, ofShop...)
	retire(b, "claude-shop")
	hook := as[wire.Webhooks](b.Owner.Get("/v1/webhooks")).Webhooks[0]
	assert(t, hook.Archived && hook.Retired, "the webhook is listed as %s", text(hook))
	assert(t, as[wire.InboundHooks](b.Owner.Get("/v1/inbound-hooks")).Hooks[0].Archived,
		"the inbound hook still seems to post")
	equalList(t, "of a person", ends("DELETE /v1/people/grace", nil), ofGrace...)
}

func TestARepeatedAddMakesOneThingAndGivesASecretThatWorks(t *testing.T) {
	b := start(t)
	again := func(route string, body M) (first, second *Response) {
		c := b.Owner.With(wire.HeaderIdempotency, route)
		first, second = c.Do(route, body).OK(), c.Do(route, body).OK()
		b.Owner.With(wire.HeaderIdempotency, route).Do("POST /v1/agents", M{"handle": "another"}).
			Refused(409, fault.Conflict)
		return first, second
	}
	first, second := again("POST /v1/webhooks", M{
		"url": "https://receiver.example/x", "events": []string{"loop.detected"},
	})
	equal(t, "the secret", as[wire.Subscribed](second).Secret, as[wire.Subscribed](first).Secret)
	equal(t, "webhooks", len(as[wire.Webhooks](b.Owner.Get("/v1/webhooks")).Webhooks), 1)

	first, second = again("POST /v1/inbound-hooks", M{"name": "CI"})
	for answer, status := range map[*Response]int{first: 404, second: 202} {
		address, _ := url.Parse(as[wire.OpenedHook](answer).URL)
		b.Bearer("").Do("POST "+address.Path, M{"text": "built"}).Is(status)
	}
	equal(t, "inbound hooks", len(as[wire.InboundHooks](b.Owner.Get("/v1/inbound-hooks")).Hooks), 1)

	for n, route := range []string{"POST /v1/agents", "POST /v1/agents/cook/tokens"} {
		body := M{}
		if n == 0 {
			body["handle"] = "cook"
		}
		first, second = again(route, body)
		token := func(r *Response) *Caller { return b.Bearer(fmt.Sprint(as[M](r)["token"])) }
		token(first).Get("/v1/whoami").Refused(401, fault.Unauthorized)
		token(second).Get("/v1/whoami").OK()
		equal(t, "tokens", len(as[wire.Tokens](b.Owner.Get("/v1/agents/cook/tokens")).Tokens), n+1)
	}
}
