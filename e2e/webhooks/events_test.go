package webhooks

import (
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"

	"aboard/internal/boardtest"
	"aboard/internal/fault"
	"aboard/internal/wire"
)

func TestAWebhookGetsWhatItAskedForInOrder(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	b.Agent("pilot")
	scout.Post("deploys", "before")
	all := subscribe(t, b.Owner, nil, "message.created", "message.flagged", "message.addressed")
	here := subscribe(t, b.Owner, M{"channel": "#Deploys"}, "message.created")
	mine := subscribe(t, b.Owner, M{"actor": "@Pilot"}, "message.flagged", "message.addressed", "message.created")
	b.Another("zed").Owner.Post("deploys", "another board")
	scout.Post("general", "@ada hello")
	scout.Post("general", blocked("stuck"))
	last := scout.Post("deploys", "@pilot go").Message

	all.expect("message.addressed ada @ada hello", "message.created @ada hello", "message.flagged stuck",
		"message.created stuck")
	here.expect("message.created @pilot go")
	mine.expect("message.flagged stuck", "message.addressed pilot @pilot go", "message.created @pilot go")
	contains(t, all.payload().Data.Notice, "From: @scout",
		"> @pilot go", fmt.Sprintf(`/v1/channels/deploys/messages with {"body": "…", "replyTo": %d}`, last.Seq))
}

func TestEachAddresseeIsAnEventOfItsOwn(t *testing.T) {
	b := start(t)
	b.Agent("scout")
	b.Agent("pilot")
	h := subscribe(t, b.Owner, nil, "message.addressed")
	b.Owner.Post("general", "@everyone stop")
	one, two := h.payload().Data.To, h.payload().Data.To
	equal(t, min(one, two)+" "+max(one, two), "pilot scout")
}

func TestAWebhookSeesOnlyWhatItsCreatorMayRead(t *testing.T) {
	b := start(t)
	scout, grace := b.Agent("scout"), b.Invite("grace", "admin")
	b.Agent("pilot")
	adas := subscribe(t, b.Owner, nil, "message.created", "message.flagged", "message.addressed")
	push := subscribe(t, b.Owner, M{"format": "ntfy"}, "message.created", "message.flagged")
	graces := subscribe(t, grace, nil, "message.created")
	cited := scout.DM("grace", "salary one").Message
	scout.Post("@grace", M{
		"body": "salary two", "replyTo": cited.Seq, "metadata": M{"blocked": true, "about": "salary"},
	})
	crew := scout.DM("pilot", "between agents").Message

	adas.expect("message.addressed pilot between agents", "message.created between agents")
	equal(t, push.next().body, "between agents")

	// Nor does the delivery log show the thread to another admin.
	graces.expect("message.created salary one", "message.created salary two", "message.created between agents")
	private := graces.await(cited.Seq, "delivered", 1)
	graces.admin = b.Owner
	equal(t, len(graces.log()), 1)
	equal(t, graces.log()[0].Seq, crew.Seq)
	b.Owner.Do("POST "+graces.path+"/deliveries/"+private.ID+"/replay", nil).Refused(404, fault.NotFound)
	narrow := subscribe(t, grace, M{"channel": "@scout"}, "message.created")
	equal(t, narrow.state().Channel, "@scout")
	narrow.admin = b.Owner
	equal(t, narrow.state().Channel, "")
	b.Owner.Do("POST /v1/webhooks", M{
		"url": adas.url(), "events": []string{"message.created"}, "channel": cited.ChannelID,
	}).Refused(404, fault.NotFound)
}

func TestABadWebhookIsRefusedByCauseAndLeavesNothing(t *testing.T) {
	b := start(t)
	r := listen(t)
	for cause, change := range map[string]M{
		"whole http":      {"url": strings.TrimPrefix(r.url(), "http://")},
		"no spaces":       {"url": r.url() + " x"},
		"2,048":           {"url": r.url() + strings.Repeat("x", 2048)},
		"topic":           {"url": r.server.URL, "format": "ntfy"},
		"events is empty": {"events": []string{}},
		"message.flagged": {"events": []string{"flagged"}},
		"discord":         {"format": "teams"},
		"Bearer":          {"token": "Bearer tk_x"},
		"leave actor out": {"actor": "ada"},
	} {
		request := M{"url": r.url(), "events": []string{"message.flagged"}}
		maps.Copy(request, change)
		detail := b.Owner.Do("POST /v1/webhooks", request).Refused(422, fault.Invalid).Detail
		contains(t, detail, cause)
		lacks(t, detail, secretPath)
	}
	b.Owner.Do("POST /v1/webhooks", M{"url": r.url(), "events": []string{"message.created"}, "channel": "nowhere"}).
		Refused(404, fault.NotFound)
	b.Owner.Do("POST /v1/webhooks", M{"url": r.url(), "events": []string{"message.created"}, "actor": "nobody"}).
		Refused(404, fault.NotFound)
	contains(t, string(b.Owner.Get("/v1/webhooks").Body), `"webhooks":[]`)
}

func TestLoopbackIsRefusedUnlessItIsAllowed(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	r := listen(t)
	contains(t, b.Owner.Do("POST /v1/webhooks", M{
		"url": r.url(), "events": []string{"message.created"},
	}).Refused(422, fault.Invalid).Detail,
		"--webhook-allow 127.0.0.1")

	byName := subscribe(t, b.Owner, M{"url": strings.Replace(r.url(), "127.0.0.1", "localhost", 1)}, "message.created")
	contains(t, byName.test().Problem, "--webhook-allow")
	equal(t, len(r.requests), 0)
}

func TestARedirectIsNotFollowed(t *testing.T) {
	b := start(t)
	h, elsewhere := subscribe(t, b.Owner, nil, "message.created"), listen(t)
	h.answer(http.StatusTemporaryRedirect, "Location", elsewhere.url())
	d := h.test()
	equal(t, d.State, "failed")
	contains(t, d.Problem, "307", "Redirects are not followed")
	equal(t, len(elsewhere.requests), 0)
}

func TestOnlyThisBoardsAdminsTouchItsHooks(t *testing.T) {
	b := start(t)
	scout, member, stranger := b.Agent("scout"), b.Invite("bob", "member"), b.Another("zed").Owner
	h, in := subscribe(t, b.Owner, nil, "message.created"), createInboundHook(t, b.Owner, M{"name": "CI"})
	for route, body := range map[string]any{
		"DELETE " + h.path:              nil,
		"PATCH " + h.path:               M{"enabled": false},
		"POST " + h.path + "/test":      nil,
		"GET " + h.path + "/deliveries": nil,
		"POST " + h.path + "/deliveries/" + h.test().ID + "/replay": nil,
		"DELETE /v1/inbound-hooks/" + in.ID:                         nil,
	} {
		scout.Do(route, body).Refused(403, fault.PersonRequired)
		member.Do(route, body).Refused(403, fault.Forbidden)
		stranger.Do(route, body).Refused(404, fault.NotFound)
	}
	equal(t, len(boardtest.As[wire.Webhooks](stranger.Get("/v1/webhooks")).Webhooks), 0)
	equal(t, len(h.requests), 1)
}

func TestRemovingAPersonEndsTheirHooks(t *testing.T) {
	b := start(t)
	grace := b.Invite("grace", "admin")
	theirs, kept := subscribe(t, grace, nil, "message.created"), subscribe(t, b.Owner, nil, "message.created")
	in := createInboundHook(t, grace, M{"name": "CI"})
	b.Owner.Do("DELETE /v1/people/grace", nil).OK()
	b.Owner.Post("general", "afterwards")

	kept.expect("message.created afterwards")
	b.Owner.Get("%s/deliveries", theirs.path).Refused(404, fault.NotFound)
	equal(t, len(theirs.requests), 0)
	in.send("hello").Refused(404, fault.NotFound)
}
