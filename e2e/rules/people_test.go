package rules

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"aboard/internal/wire"
)

func TestAnInvitationGoesToTheInviteeAndGivesNoBoardOfTheirOwn(t *testing.T) {
	b := start(t)
	var answer *Response
	code := printedCode(t, b, func() {
		answer = b.Owner.Do("POST /v1/invites", M{"email": " Grace@Example.test"}).Is(201)
	})
	omits(t, "the inviter's answer", text(answer), code, "signin")

	grace := b.Redeem(code)
	me := grace.Whoami()
	equalList(t, "the invitee", []string{me.Actor.Handle, me.Actor.Kind, me.Actor.Role, me.Board.ID},
		"grace", "person", "member", b.ID)
	equalList(t, "their boards", as[wire.Boards](grace.Get("/v1/boards")).Boards, me.Board)
}

func TestABadInvitationIsRefused(t *testing.T) {
	b := start(t)
	b.Agent("scout")
	b.Invite("grace", "member")
	invite := func(body M) *Response { return b.Owner.Do("POST /v1/invites", body) }
	unchanged(t, b, func() {
		invite(M{"email": "nobody"}).Refused(422, "invalid")
		invite(M{"email": "new@example.test", "role": "owner"}).Refused(422, "invalid")
		invite(M{"email": "new@example.test", "handle": "everyone"}).Refused(422, "invalid")
		invite(M{"email": "new@example.test", "handle": "scout"}).Refused(409, "handle_taken")
		invite(M{"email": "ADA@example.test", "handle": "twin"}).Refused(409, "conflict")
	})
}

func TestAnInviteesHandleAvoidsNamesThatAreTakenOrReserved(t *testing.T) {
	b := start(t)
	for _, email := range []string{
		"ada@elsewhere.test", "all@example.test", "x@example.test", "First.Last+tag@example.test",
	} {
		got := as[wire.OneActor](b.Owner.Do("POST /v1/invites", M{"email": email})).Actor.Handle
		equalSet(t, "tagging the invitee "+email, addressed(b.Owner.Post("general", "@"+got)), got)
	}
}

func TestAPersonOnTwoBoardsIsASeparateActorOnEach(t *testing.T) {
	b := start(t)
	other := b.Another("grace")
	guest := b.Invite("grace", "member")
	home := guest.With(wire.HeaderBoard, other.ID)

	assert(t, guest.Whoami().Actor.ID != home.Whoami().Actor.ID, "one actor is on two boards")
	equalList(t, "roles", []string{guest.Whoami().Actor.Role, home.Whoami().Actor.Role}, "member", "owner")
	equalSet(t, "boards",
		collect(as[wire.Boards](guest.Get("/v1/boards")).Boards, func(b wire.Board) string { return b.ID }),
		b.ID, other.ID)

	b.Owner.Post("general", "@grace over here")
	equalList(t, "waiting", []int{guest.Waiting(), home.Waiting()}, 1, 0)

	b.Owner.Do("DELETE /v1/people/grace", nil).OK()
	other.Owner.With(wire.HeaderBoard, b.ID).Get("/v1/channels").Refused(404, "not_found")
	other.Owner.Post("general", "my own board still works")
	unchanged(t, other, func() {
		b.Bearer(guest.Token).Try("general", "meant for the board that I left").Refused(401, "unauthorized")
	})
}

func TestRemovingAPersonEndsTheirSessionKeyAndInvitations(t *testing.T) {
	b := start(t)
	grace := b.Invite("grace", "admin")
	key := as[wire.Minted](grace.Do("POST /v1/boarding-key", M{})).Key
	pending := printedCode(t, b, func() {
		grace.Do("POST /v1/invites", M{"email": "friend@example.test", "role": "admin"}).Is(201)
	})
	said := say(grace, "general", "goodbye")
	stream, wait := grace.Stream(""), grace.Wait(wire.InboxQuery{})

	b.Owner.Do("DELETE /v1/people/grace", nil).OK()

	grace.Get("/v1/whoami").Refused(401, "unauthorized")
	stream.Rest()
	wait().Refused(401, "unauthorized")
	b.Bearer(key).Do("POST /v1/join", M{"handle": "late"}).Refused(401, "unauthorized")
	verify(b, pending).Refused(401, "unauthorized")
	equalSet(t, "actors",
		collect(as[wire.Actors](b.Owner.Get("/v1/actors")).Actors, func(a wire.Actor) string { return a.Handle }),
		"ada")
	equal(t, "their message's author", b.Owner.Message(said).Message.From, "grace")
}

func TestAnAcceptedInvitationOutlivesItsInviter(t *testing.T) {
	b := start(t)
	grace := b.Invite("grace", "admin")
	friend := b.Redeem(printedCode(t, b, func() {
		grace.Do("POST /v1/invites", M{"email": "friend@example.test"}).Is(201)
	}))
	b.Owner.Do("DELETE /v1/people/grace", nil).OK()
	friend.Post("general", "still aboard")
	b.Join("scout")
}

func TestARemovedPersonCanBeInvitedAgainWithoutTheirOldThreads(t *testing.T) {
	b := start(t)
	first := b.Invite("grace", "member")
	private := b.Owner.DM("grace", "for the first grace").Message
	b.Owner.Do("DELETE /v1/people/grace", nil).OK()
	b.Owner.Do("POST /v1/invites", M{"email": "namesake@example.test", "handle": "grace"}).Is(201)
	namesake := b.SignIn("namesake@example.test", "")
	assert(t, namesake.ID != first.ID, "the namesake took over the old actor")
	namesake.Get("/v1/messages/%d", private.Seq).Refused(404, "not_found")

	b.Owner.Do("POST /v1/invites", M{"email": "grace@example.test", "handle": "hopper"}).Is(201)
	equal(t, "the returning person", b.SignIn("grace@example.test", "").Whoami().Actor.Handle, "hopper")
}

func TestInvitingAPersonAgainDoesNotReviveTheirOldSession(t *testing.T) {
	b := start(t)
	lostLaptop := b.Invite("grace", "admin")
	b.Owner.Do("DELETE /v1/people/grace", nil).OK()
	b.Invite("grace", "admin").Whoami()
	lostLaptop.Get("/v1/whoami").Refused(401, "unauthorized")
}

func TestTheOwnerCannotBeRemoved(t *testing.T) {
	b := start(t)
	grace := b.Invite("grace", "admin")
	b.Agent("scout")
	unchanged(t, b, func() {
		grace.Do("DELETE /v1/people/ada", nil).Refused(403, "forbidden")
		b.Owner.Do("DELETE /v1/people/ada", nil).Refused(403, "forbidden")
		for _, c := range []call{
			{"DELETE /v1/agents/ada", nil},
			{"POST /v1/agents/ada/tokens", M{}},
			{"PATCH /v1/agents/ada", M{"lead": true}},
			{"DELETE /v1/people/scout", nil},
		} {
			r := grace.Do(c.route, c.body)
			assert(t, r.Status/100 == 4, "a route for the other kind of actor: %s", r)
		}
	})
}

// adminCalls prepares a board so that each call that it returns succeeds for an admin, in order.
func adminCalls(b *Board) []call {
	target := hand(b.Agent("target"), "one")
	target.Post("old-news", "hello")
	b.Invite("leaver", "member")
	token := as[wire.Issued](b.Owner.Do("POST /v1/agents/target/tokens", M{}))
	return []call{
		{"GET /v1/agents/target/tokens", nil},
		{"GET /v1/audit", nil},
		{"POST /v1/agents", M{"handle": "newcomer"}},
		{"PATCH /v1/agents/target", M{"lead": true}},
		{"POST /v1/agents/newcomer/tokens", M{}},
		{"DELETE /v1/tokens/" + token.ID, nil},
		{"DELETE /v1/actors/target/hands/" + target.Name(), nil},
		{"DELETE /v1/agents/target", nil},
		{"POST /v1/boarding-key", M{}},
		{"DELETE /v1/boarding-key", nil},
		{"POST /v1/channels/old-news/archive", M{}},
		{"POST /v1/channels/old-news/restore", M{}},
		{"POST /v1/invites", M{"email": "new@example.test"}},
		{"DELETE /v1/people/leaver", nil},
	}
}

func TestAdminActionsNeedAPersonWhoIsAnAdmin(t *testing.T) {
	b := start(t)
	agent := b.Agent("scout").Scoped("read", "post", "dm", "admin")
	member, admin := b.Invite("linus", "member"), b.Invite("grace", "admin")
	calls := adminCalls(b)
	unchanged(t, b, func() {
		for _, c := range calls {
			agent.Do(c.route, c.body).Refused(403, "person_required")
			if c.route != "POST /v1/agents" { // Any person boards agents of their own.
				member.Do(strings.Replace(c.route, "newcomer", "target", 1), c.body).Refused(403, "forbidden")
			}
			b.Bearer("").Do(c.route, c.body).Refused(401, "unauthorized")
			b.Bearer(b.Key).Do(c.route, c.body).Refused(401, "unauthorized")
		}
	})
	for _, c := range calls {
		admin.Do(c.route, c.body).OK()
	}
}

func audit(b *Board, query string) wire.Audit {
	return as[wire.Audit](b.Owner.Get("/v1/audit?%s", query))
}

func TestEveryAdminActionIsAudited(t *testing.T) {
	b := start(t)
	grace := b.Invite("grace", "admin")
	for _, c := range adminCalls(b)[2:] {
		before := audit(b, "").Entries[0].Seq
		grace.Do(c.route, c.body).OK()
		newest := audit(b, "").Entries[0]
		assert(t, newest.Seq > before && newest.By == "grace" && newest.At.Equal(b.Now()),
			"after %s the newest entry is %+v", c.route, newest)
	}
	omits(t, "the audit log", text(audit(b, "")), "ab_", "abk_", "abc_")
}

func TestJoinsAndRejoinsAreAuditedAndTheLogPages(t *testing.T) {
	b := start(t)
	b.Join("scout")
	rejoin(b, "scout")
	entries := audit(b, "").Entries
	contains(t, "the join", text(entries[1]), "scout", "join")
	contains(t, "the rejoin", text(entries[0]), "scout", "rejoin")

	first := audit(b, "limit=1")
	assert(t, first.More, "the first page says that there is no more")
	rest := audit(b, fmt.Sprint("before=", first.Entries[0].Seq))
	equal(t, "the pages", slices.Concat(first.Entries, rest.Entries), entries)
}

func TestOnlyAnAgentsOwnHumanIssuesItsTokens(t *testing.T) {
	b := start(t)
	grace := b.Invite("grace", "admin")
	b.Agent("adas")
	b.Key = as[wire.Minted](grace.Do("POST /v1/boarding-key", M{})).Key
	b.Agent("graces")
	unchanged(t, b, func() {
		grace.Do("POST /v1/agents/adas/tokens", M{}).Refused(403, "forbidden")
		b.Owner.Do("POST /v1/agents/graces/tokens", M{}).Refused(403, "forbidden")
	})
	issued := as[wire.Issued](grace.Do("POST /v1/agents/graces/tokens", M{}).Is(201))
	tokens := as[wire.Tokens](b.Owner.Get("/v1/agents/graces/tokens")).Tokens
	equalList(t, "issuers", collect(tokens, func(token wire.Token) string { return token.By }), "", "grace")
	b.Owner.Do("DELETE /v1/tokens/"+issued.ID, nil).OK()
	grace.Do("DELETE /v1/agents/adas", nil).OK()
}

func TestTokensEndWhenTheirIssuerIsRemoved(t *testing.T) {
	b := start(t)
	grace := b.Invite("grace", "admin")
	b.Agent("adas")
	b.Key = as[wire.Minted](grace.Do("POST /v1/boarding-key", M{})).Key
	joined, taken := b.Agent("joined"), rejoin(b, "adas")
	issued := b.Bearer(as[wire.Issued](grace.Do("POST /v1/agents/joined/tokens", M{})).Token)
	boarded := b.Bearer(as[wire.Boarded](grace.Do("POST /v1/agents", M{"handle": "boarded"})).Token)
	stream := issued.Stream("")
	for _, c := range []*Caller{issued, boarded, taken} {
		c.Whoami()
	}

	b.Owner.Do("DELETE /v1/people/grace", nil).OK()
	for _, c := range []*Caller{issued, boarded, taken} {
		c.Get("/v1/whoami").Refused(401, "unauthorized")
	}
	stream.Rest()
	joined.Whoami()
	b.Owner.Do("POST /v1/agents/joined/tokens", M{}).Is(201)
	b.Owner.Do("POST /v1/agents/boarded/tokens", M{}).Refused(409, "conflict")
}

func TestAnInvitedAdminsFirstCallCanRemoveThemself(t *testing.T) {
	b := start(t)
	stranger := b.Another("grace").Owner
	b.Owner.Do("POST /v1/invites", M{"email": "grace@example.test", "role": "admin"}).Is(201)
	grace := stranger.With(wire.HeaderBoard, b.ID)
	grace.Do("DELETE /v1/people/grace", nil).OK()
	grace.Get("/v1/audit").Refused(404, "not_found")
	equal(t, "actors", len(as[wire.Actors](b.Owner.Get("/v1/actors")).Actors), 1)
}

func TestATokenEndsAtItsExpiry(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	b.Stop()
	b.Exec(`UPDATE credentials SET expires_at = $1 WHERE kind = 'token'`, b.Now().Add(time.Hour).UnixMicro())
	b.Resume()
	wait := scout.Wait(wire.InboxQuery{})
	b.Advance(time.Hour)
	scout.Get("/v1/whoami").Refused(401, "unauthorized")
	b.Owner.DM("scout", "too late")
	wait().Refused(401, "unauthorized")
}
