package memory

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"aboard/internal/boardtest"
	"aboard/internal/fault"
	"aboard/internal/wire"
)

func TestSizesAreHeldToTheirLimitsExactly(t *testing.T) {
	t.Parallel()
	scout := boardtest.Start(t).Agent("scout")
	remember(scout, M{"text": strings.Repeat("é", 500)})
	remember(scout, M{"title": strings.Repeat("é", 120), "text": strings.Repeat("é", 4096)})
	for named, body := range map[string]M{
		"500":       {"text": strings.Repeat("a", 501)},
		"120":       {"title": strings.Repeat("a", 121), "text": "x"},
		"8,192":     {"title": "t", "text": strings.Repeat("é", 4096) + "a"},
		"empty":     {"text": " \n"},
		"white":     {"title": " ", "text": "x"},
		"one line":  {"title": "a\nb", "text": "x"},
		"NUL":       {"text": "a\x00b"},
		"ifVersion": {"text": "a fact", "ifVersion": 1},
		"one place": {"text": "x", "channel": "general", "shelf": true},
	} {
		if p := scout.Do("POST /v1/memory", body).Refused(422, fault.Invalid); !strings.Contains(p.Detail, named) {
			t.Errorf("%q does not name %q", p.Detail, named)
		}
	}
	for _, query := range []string{
		"kind=tale", "scope=attic", "limit=0", "limit=201", "offset=-1", "channel=general&shelf=scout",
	} {
		scout.Get("/v1/memory?%s", query).Refused(422, fault.Invalid)
	}
}

func TestAKnownFactIsSavedOnce(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	scout, pilot := b.Agent("scout"), b.Agent("pilot")
	first := boardtest.As[wire.Remembered](scout.Do("POST /v1/memory", M{"text": "The café opens at 9."}).Is(201))
	for _, text := range []string{"the CAFÉ opens at 9", "\ufeff The  café\r\nopens at 9. "} {
		again := boardtest.As[wire.Remembered](pilot.Do("POST /v1/memory", M{"text": text}).Is(200))
		if again.Created || again.Memory.ID != first.Memory.ID || again.Memory.By != "scout" ||
			again.Memory.Text != first.Memory.Text {
			t.Errorf("%q gave %+v", text, again)
		}
	}
	for _, other := range []M{
		{"text": "The cafe opens at 9."}, {"text": "The café opens at 9!"},
		{"text": "The café opens at 9.", "channel": "general"},
		{"text": "The café opens at 9.", "shelf": true},
	} {
		scout.Do("POST /v1/memory", other).Is(201)
	}
	created := 0
	for _, r := range boardtest.Race(12, func(int) *boardtest.Response {
		return scout.Do("POST /v1/memory", M{"text": "raced"})
	}) {
		if r.OK().Status == 201 {
			created++
		}
	}
	if created != 1 {
		t.Errorf("a race made %d facts", created)
	}
}

func TestAPageIsRewrittenUnderItsTitleAndKeepsItsVersions(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	scout, pilot := b.Agent("scout"), b.Agent("pilot")
	page := remember(scout, M{"title": "Release steps", "text": "tag it", "ifVersion": 0})
	b.Advance(time.Minute)
	second := boardtest.As[wire.Remembered](pilot.Do("POST /v1/memory", M{
		"title": " release STEPS", "text": "sign it", "ifVersion": 1,
	}).Is(200)).Memory
	if second.ID != page.ID || second.Version != 2 || second.By != "scout" || second.UpdatedBy != "pilot" ||
		!second.UpdatedAt.After(second.CreatedAt) {
		t.Errorf("got %+v", second)
	}
	for _, stale := range []M{
		{"title": "Release steps", "ifVersion": 1}, {"title": "Release steps", "ifVersion": 0},
		{"title": "Other", "ifVersion": 1},
	} {
		stale["text"] = "lost"
		scout.Do("POST /v1/memory", stale).Refused(409, fault.StaleVersion)
	}
	got := versions(scout, page.ID)
	if len(got) != 2 || got[0].Text != "sign it" || got[1].Text != "tag it" || got[1].By != "scout" {
		t.Errorf("got %+v", got)
	}
	want(t, recall(scout, "title=RELEASE+steps"), "sign it")
	want(t, recall(scout, "q=release"), "sign it")
	want(t, recall(scout, "q=tag"))

	won := 0
	for _, r := range boardtest.Race(8, func(i int) *boardtest.Response {
		return scout.Do("POST /v1/memory", M{"title": "Release steps", "text": fmt.Sprint(i), "ifVersion": 2})
	}) {
		if r.Status == 200 {
			won++
		}
	}
	if won != 1 {
		t.Errorf("%d saves of one version went through", won)
	}

	scout.Do("DELETE /v1/memory/"+page.ID, nil).OK()
	fresh := remember(pilot, M{"title": "Release steps", "text": "anew"})
	if fresh.ID == page.ID || fresh.Version != 1 {
		t.Errorf("got %+v", fresh)
	}
}

func TestRevisingKeepsTheIDAndRefusesAClash(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	scout, pilot := b.Agent("scout"), b.Agent("pilot")
	fact, page := remember(scout, M{"text": "port 80"}), remember(scout, M{"title": "One", "text": "x"})
	remember(scout, M{"text": "port 22"})
	remember(scout, M{"title": "Two", "text": "y"})

	scout.Do("PATCH /v1/memory/"+fact.ID, M{"text": "Port 22."}).Refused(409, fault.Conflict)
	scout.Do("PATCH /v1/memory/"+fact.ID, M{"text": "x", "title": "A page"}).Refused(422, fault.Invalid)
	pilot.Do("PATCH /v1/memory/"+page.ID, M{"text": "x", "title": "two"}).Refused(409, fault.Conflict)
	b.Owner.Do("PATCH /v1/memory/"+fact.ID, M{"text": "port 443"}).OK()
	pilot.Do("PATCH /v1/memory/"+page.ID, M{"text": "z", "title": "Three", "ifVersion": 1}).OK()

	if got := memory(pilot, fact.ID); got.Text != "port 443" || !got.Human || got.UpdatedBy != "ada" {
		t.Errorf("got %+v", got)
	}
	want(t, recall(scout, "title=three"), "z")
	want(t, recall(scout, "title=one"))
}

func TestAShelfIsForItsAgentAndForPeople(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	scout, pilot, member := b.Agent("scout"), b.Agent("pilot"), b.Invite("grace", "member")
	kept := remember(scout, M{"text": "I prefer walnuts", "shelf": true})
	if kept.Scope != "shelf" || kept.Owner != "scout" {
		t.Errorf("got %+v", kept)
	}
	for _, reader := range []*boardtest.Caller{scout, member} {
		want(t, recall(reader, "q=walnut"), kept.Text)
		want(t, recall(reader, "shelf=@Scout"), kept.Text)
	}
	for _, query := range []string{"", "q=walnut", "q=I", "scope=shelf"} {
		want(t, recall(pilot, query))
	}
	for _, route := range []string{
		"GET /v1/memory?shelf=scout", "GET /v1/memory/" + kept.ID, "GET /v1/memory/" + kept.ID + "/versions",
		"DELETE /v1/memory/" + kept.ID,
	} {
		pilot.Do(route, nil).Refused(404, fault.NotFound)
	}
	pilot.Do("POST /v1/memory", M{"text": "planted", "owner": "scout"}).Refused(404, fault.NotFound)
	member.Do("POST /v1/memory", M{"text": "whose?", "shelf": true}).Refused(422, fault.Invalid)
	member.Do("POST /v1/memory", M{"text": "whose?", "owner": "ada"}).Refused(422, fault.Invalid)
	remember(member, M{"text": "and pecans", "owner": "scout"})

	rejoined, _ := b.Enter(wire.Join{Handle: "scout", Rejoin: true})
	want(t, recall(rejoined, "scope=shelf"), "and pecans", kept.Text)
	b.Owner.Do("DELETE /v1/agents/scout", nil).OK()
	want(t, recall(b.Agent("scout"), ""))
	want(t, recall(member, "shelf="+scout.ID), "and pecans", kept.Text)
	want(t, recall(member, "q=walnut"), kept.Text)
}

func TestOnlyARegularChannelHoldsMemory(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	scout := b.Agent("scout")
	scout.Post("shop", "hello")
	remember(scout, M{"text": "on the board"})
	kept := remember(scout, M{"text": "in the shop", "channel": " #Shop"})
	if kept.Scope != "channel" || kept.Channel != "shop" {
		t.Errorf("got %+v", kept)
	}
	want(t, recall(b.Agent("pilot"), "channel=shop"), "in the shop")
	want(t, recall(scout, "scope=board"), "on the board")
	scout.Do("POST /v1/memory", M{"text": "x", "channel": "all-hands"}).Refused(422, fault.Invalid)
	scout.Do("POST /v1/memory", M{"text": "x", "channel": "@ada"}).Refused(422, fault.Invalid)
	scout.Do("POST /v1/memory", M{"text": "x", "channel": "nowhere"}).Refused(404, fault.NotFound)

	b.Owner.Do("POST /v1/channels/shop/archive", nil).OK()
	want(t, recall(scout, "q=shop"), "in the shop")
	scout.Do("POST /v1/memory", M{"text": "x", "channel": "shop"}).Refused(409, fault.Archived)
	scout.Do("PATCH /v1/memory/"+kept.ID, M{"text": "x"}).Refused(409, fault.Archived)
}

func TestTheAuthorOrAnAdminForgets(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	scout := b.Agent("scout")
	page := remember(scout, M{"title": "Walnuts", "text": "one"})
	remember(scout, M{"title": "Walnuts", "text": "two"})
	b.Agent("pilot").Do("DELETE /v1/memory/"+page.ID, nil).Refused(403, fault.Forbidden)
	b.Invite("grace", "member").Do("DELETE /v1/memory/"+page.ID, nil).Refused(403, fault.Forbidden)
	b.Owner.Do("DELETE /v1/memory/"+page.ID, nil).OK()
	scout.Do("DELETE /v1/memory/"+page.ID, nil).OK()

	got := memory(scout, page.ID)
	if got.ForgottenAt == nil || got.ForgottenBy != "ada" || got.Text != "" || got.Title != "" {
		t.Errorf("got %+v", got)
	}
	if got := versions(scout, page.ID); len(got) != 0 {
		t.Errorf("got %+v", got)
	}
	for _, query := range []string{"", "q=walnuts", "title=walnuts"} {
		want(t, recall(scout, query))
	}
	scout.Do("PATCH /v1/memory/"+page.ID, M{"text": "back"}).Refused(409, fault.Conflict)
}

func TestACredentialIsNotRememberedNorRepeated(t *testing.T) {
	t.Parallel()
	scout := boardtest.Start(t).Agent("scout")
	for _, body := range []M{{"text": "use " + githubToken}, {"title": scout.Token, "text": "x"}} {
		r := scout.Do("POST /v1/memory", body)
		r.Refused(422, fault.LooksLikeSecret)
		if strings.Contains(string(r.Body), githubToken) || strings.Contains(string(r.Body), scout.Token) {
			t.Errorf("%s", r)
		}
	}
	remember(scout, M{
		"text": "fixed in 9fceb02d0ae598e95dc970b74767f19372d61af8 for 123e4567-e89b-12d3-a456-426614174000",
	})
}

func TestSavingAMemoryNotifiesNobody(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	scout, pilot := b.Agent("scout"), b.Agent("pilot")
	pilot.Follow("general")
	pilot.Since()
	stream := pilot.Stream("")
	remember(scout, M{"text": "@pilot @everyone mind the gap", "channel": "general"})
	scout.Do("DELETE /v1/memory/"+remember(scout, M{"title": "@pilot", "text": "x"}).ID, nil).OK()
	scout.Do("POST "+entries(b), M{"content": "@pilot a note"}).Is(200)

	told := pilot.Whoami()
	if told.Waiting != 0 || len(told.Since.Addressed)+len(told.Since.Followed)+len(told.Since.Steps) != 0 ||
		pilot.Channel("general").Unread != 0 {
		t.Errorf("got %+v", told.Since)
	}
	last := scout.Post("general", "done").Message.Seq
	for _, event := range stream.Through(last) {
		if event.Seq != 0 && event.Seq != last {
			t.Errorf("the stream carried %+v", event)
		}
	}
}

func TestTheMapHasTheFactsAndPagesThatConcernAHand(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	scout, pilot := b.Agent("claude-shop"), b.Agent("codex-docs")
	remember(b.Owner, M{"text": "board fact"})
	remember(pilot, M{"text": "shop fact", "channel": "shop"})
	kept := remember(scout, M{"text": "shelf fact", "shelf": true})
	remember(pilot, M{"title": "Release steps", "text": "x"})
	remember(pilot, M{"text": "docs fact", "channel": "docs"})
	remember(pilot, M{"text": "its own", "shelf": true})

	got := scout.Hand("new").Whoami().Map
	today := kept.UpdatedAt.UTC().Format(time.DateOnly)
	if !slices.Equal(got.Facts, []wire.Fact{
		{Text: "shelf fact", By: "claude-shop", Project: "shop", Date: today},
		{Text: "shop fact", By: "codex-docs", Project: "docs", Date: today},
		{Text: "board fact", By: "ada", Human: true, Date: today},
	}) {
		t.Errorf("got %+v", got.Facts)
	}
	want(t, got.Pages, "Release steps")

	for i := range 40 {
		remember(pilot, M{"text": fmt.Sprint(i, strings.Repeat(" long", 90))})
	}
	r := scout.Hand("later").Get("/v1/whoami")
	got = boardtest.As[wire.Whoami](r).Map
	if len(got.Facts) == 0 || len(got.Facts)+got.More["facts"] != 43 || len(r.Body) > 5500 {
		t.Errorf("%d facts and %v in %d bytes", len(got.Facts), got.More, len(r.Body))
	}
}

func TestScopesAndBoardsBoundMemory(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	scout := b.Agent("scout")
	fact := remember(scout, M{"text": "walnuts"})
	scout.Post("general", "walnuts")
	reader, writer := scout.Scoped("read"), scout.Scoped("post")
	for _, route := range []string{
		"GET /v1/memory", "GET /v1/memory/" + fact.ID, "GET /v1/memory/" + fact.ID + "/versions", "GET /v1/search?q=a",
	} {
		writer.Do(route, nil).Refused(403, fault.MissingScope)
	}
	for _, route := range []string{"POST /v1/memory", "PATCH /v1/memory/" + fact.ID, "POST /v1/redactions"} {
		reader.Do(route, M{"text": "long enough"}).Refused(403, fault.MissingScope)
	}
	reader.Do("DELETE /v1/memory/"+fact.ID, nil).Refused(403, fault.MissingScope)

	stranger := b.Another("eve").Owner
	want(t, recall(stranger, "q=walnuts"))
	want(t, search(stranger, "q=walnuts"))
	for _, id := range []string{fact.ID, "nonsense"} {
		stranger.Do("GET /v1/memory/"+id, nil).Refused(404, fault.NotFound)
		stranger.Do("DELETE /v1/memory/"+id, nil).Refused(404, fault.NotFound)
	}
}
