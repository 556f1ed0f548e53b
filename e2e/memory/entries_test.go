package memory

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"aboard/internal/boardtest"
	"aboard/internal/wire"
)

var chat = []string{"chat"}

func entries(b *boardtest.Board) string { return "/api/v1/boards/" + b.ID + "/memory" }

func add(b *boardtest.Board, c *boardtest.Caller, body M) wire.Entry {
	return boardtest.As[wire.Entry](c.Do("POST "+entries(b), body).Is(200))
}

func list(b *boardtest.Board, c *boardtest.Caller, query string) (contents []string, total int64) {
	page := boardtest.As[wire.Listing[wire.Entry]](c.Do("GET "+entries(b)+"?"+query, nil))
	for _, entry := range page.Items {
		contents = append(contents, entry.Content)
	}
	return contents, page.Total
}

func streamed(t *testing.T, stream *boardtest.Stream, count int) (contents []string) {
	t.Helper()
	for range count {
		var data struct{ Memory wire.Entry }
		if err := json.Unmarshal([]byte(stream.Next("memory").Data), &data); err != nil {
			t.Fatal(err)
		}
		contents = append(contents, data.Memory.Content)
	}
	return contents
}

func TestAnEntryHasAllSevenKeysAndKeepsItsNulls(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	scout := b.Agent("scout")
	for _, c := range []struct{ body, shape string }{
		{
			`{"content":" x \n","is_chat":true}`,
			`"content":"x","tags":null,"source":null,"is_chat":false`,
		},
		{
			`{"content":"x","tags":[],"source":""}`,
			`"content":"x","tags":[],"source":"","is_chat":false`,
		},
		{
			`{"content":"x","tags":["Chat"," chat",""]}`,
			`"content":"x","tags":["Chat"," chat",""],"source":null,"is_chat":false`,
		},
		{
			`{"content":" x ","tags":["a","chat","a"]}`,
			`"content":"x","tags":["a","chat","a"],"source":"scout","is_chat":true`,
		},
		{
			`{"content":"x","tags":["chat"],"source":""}`,
			`"content":"x","tags":["chat"],"source":"scout","is_chat":true`,
		},
		{
			`{"content":"x","tags":["chat"],"source":" Jane <J>"}`,
			`"content":"x","tags":["chat"],"source":" Jane <J>","is_chat":true`,
		},
	} {
		r := scout.Do("POST "+entries(b), c.body).Is(200)
		entry := boardtest.As[wire.Entry](r)
		whole := fmt.Sprintf(`{"id":%q,"board_id":%q,%s,"created_at":%q}`, entry.ID, b.ID, c.shape,
			entry.CreatedAt.UTC().Format(time.RFC3339Nano))
		listed := scout.Get("%s?limit=1", entries(b))
		if strings.TrimSpace(string(r.Body)) != whole || !strings.Contains(string(listed.Body), whole) {
			t.Errorf("want %s, but %s and %s", whole, r, listed)
		}
	}
}

func TestTheListIsGeneralAndTheBoardWideMemories(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	scout := b.Agent("scout")
	scout.Post("general", "said")
	add(b, scout, M{"content": "noted"})
	remember(scout, M{"title": "Steps", "text": "one"})
	remember(scout, M{"text": "known"})
	remember(scout, M{"title": "Steps", "text": "two"})
	add(b, b.Owner, M{"content": "chatted", "tags": chat})
	scout.Post("shop", "elsewhere")
	scout.DM("ada", "private")
	remember(scout, M{"text": "shelved", "shelf": true})
	remember(scout, M{"text": "in a channel", "channel": "general"})
	scout.Delete(scout.Post("general", "deleted").Message.Seq)
	scout.Do("DELETE /v1/memory/"+add(b, scout, M{"content": "forgotten"}).ID, nil).OK()

	for query, wanted := range map[string]string{
		"":                  `["chatted" "known" "# Steps\n\ntwo" "noted" "said"] 5`,
		"is_chat=YES":       `["chatted" "said"] 2`,
		"is_chat=0&limit=1": `["known"] 3`,
		"limit=2&offset=3":  `["noted" "said"] 5`,
		"offset=9&since=x":  `[] 5`,
	} {
		if contents, total := list(b, b.Owner, query); fmt.Sprintf("%q %d", contents, total) != wanted {
			t.Errorf("%q gives %q of %d", query, contents, total)
		}
	}
	body := string(scout.Get("%s", entries(b)).Body)
	for _, part := range []string{
		`"tags":["fact"]`, `"tags":["page"]`, `"content":"said","tags":["chat"],"source":"scout"`,
		`"limit":200,"offset":0}`,
	} {
		if !strings.Contains(body, part) {
			t.Errorf("no %s in %s", part, body)
		}
	}
	want(t, recall(scout, "q=noted&kind=note"), "noted")
}

func TestBadInputIsA422ThatNamesItsPlace(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	scout := b.Agent("scout").With("X-Request-Id", " mine ")
	check := func(r *boardtest.Response, wanted string) {
		t.Helper()
		var refusal struct {
			Detail []struct {
				Type, Msg string
				Loc       []any
			}
			RequestID string `json:"request_id"`
		}
		if json.Unmarshal(r.Is(422).Body, &refusal) != nil ||
			fmt.Sprint(refusal.Detail[0].Type, refusal.Detail[0].Loc) != wanted ||
			refusal.Detail[0].Msg == "" || refusal.RequestID != "mine" || r.Header.Get("X-Request-Id") != "mine" ||
			strings.Contains(string(r.Body), githubToken) {
			t.Errorf("want %s, but %s", wanted, r)
		}
	}
	for body, wanted := range map[string]string{
		`{}`:                         "missing[body content]",
		`{"content":" "}`:            "string_too_short[body content]",
		`{"content":null}`:           "string_type[body content]",
		`{"content":5}`:              "string_type[body content]",
		`{"content":"x","tags":"a"}`: "list_type[body tags]",
		`{"content":"x","tags":[1]}`: "string_type[body tags 0]",
		`{"content":"x","source":1}`: "string_type[body source]",
		`{"content":`:                "json_invalid[body 0]",
		`{"content":"a\u0000"}`:      "value_error[body]",
		`{"content":"` + strings.Repeat("x", 4001) + `","tags":["chat"]}`: "value_error[body]",
		`{"content":"` + strings.Repeat("x", 64<<10+1) + `"}`:             "value_error[body]",
		`{"content":"` + githubToken + `","allow_secret":true}`:           "value_error[body]",
		`{"content":"` + githubToken + `","tags":["chat"]}`:               "value_error[body]",
		`{"content":"x","tags":["chat"],"source":"` + githubToken + `"}`:  "value_error[body]",
	} {
		check(scout.Do("POST "+entries(b), body), wanted)
	}
	for query, wanted := range map[string]string{
		"?limit=0":           "greater_than_equal[query limit]",
		"?limit=201":         "less_than_equal[query limit]",
		"?limit=x":           "int_parsing[query limit]",
		"?offset=-1":         "greater_than_equal[query offset]",
		"?is_chat=maybe":     "bool_parsing[query is_chat]",
		"/stream?since=noon": "datetime_parsing[query since]",
	} {
		check(scout.Do("GET "+entries(b)+query, nil), wanted)
	}
	if _, total := list(b, scout, ""); total != 0 {
		t.Errorf("refusals left %d entries", total)
	}
	add(b, scout, M{"content": strings.Repeat("x", 64<<10)})
	add(b, scout, M{"content": githubToken, "tags": chat, "allow_secret": true})
}

func TestBothHeadersAndBothPrefixesReachOnlyTheCallersBoard(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	scout, other := b.Agent("scout"), b.Another("eve")
	byHeader := b.Bearer("ignored").With("X-Agent-Token", scout.Token)
	byHeader.Do("POST /api/v1/agent/boards/"+strings.ToUpper(b.ID)+"/memory/", M{"content": "x"}).Is(200)
	for _, path := range []string{"/api/v1/boards", "/api/v1/agent/boards"} {
		for _, c := range []*boardtest.Caller{byHeader, b.Owner, scout.Scoped("post")} {
			page := boardtest.As[wire.Listing[wire.Board]](c.Do("GET "+path, nil))
			if page.Total != 1 || page.Items[0].ID != b.ID {
				t.Errorf("got %+v", page)
			}
			if one := boardtest.As[wire.Board](c.Do("GET "+path+"/"+b.ID, nil)); one.ID != b.ID {
				t.Errorf("got %+v", one)
			}
		}
	}
	for r, status := range map[*boardtest.Response]int{
		b.Bearer("").Do("GET "+entries(b), nil):                         401,
		b.Bearer(b.Key).Do("GET "+entries(b), nil):                      401,
		b.Owner.With("X-Agent-Token", "bad").Do("GET "+entries(b), nil): 401,
		scout.Scoped("post").Do("GET "+entries(b), nil):                 403,
		scout.Scoped("post").Do("GET "+entries(b)+"/stream", nil):       403,
		scout.Scoped("read").Do("POST "+entries(b), M{"content": "x"}):  403,
		scout.Do("GET "+entries(other), nil):                            404,
		b.Owner.Do("POST "+entries(other), M{"content": "x"}):           404,
		b.Owner.Do("GET /api/v1/boards/nonsense/memory", nil):           404,
		scout.Do("GET /api/v1/boards/"+b.ID+"/snapshot", nil):           404,
		scout.Do("DELETE "+entries(b), nil):                             405,
	} {
		var refusal struct {
			Detail    string
			RequestID string `json:"request_id"`
		}
		if json.Unmarshal(r.Is(status).Body, &refusal) != nil || refusal.Detail == "" || len(refusal.RequestID) != 32 {
			t.Errorf("%s", r)
		}
	}
}

func TestAChatEntryIsAMessageInGeneral(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	lead, scout, pilot := b.Agent("captain"), b.Agent("scout"), b.Agent("pilot")
	b.Owner.Do("PATCH /v1/agents/captain", M{"lead": true}).OK()
	entry := add(b, scout, M{"content": "@agent-lead please review", "tags": chat, "source": "ada"})
	words := boardtest.As[wire.Inbox](lead.Do("POST /v1/inbox", M{"notice": true})).Items
	if len(words) != 1 || words[0].From != "scout" || words[0].Human || words[0].Source != "ada" ||
		!strings.Contains(words[0].Notice, "scout") || !strings.Contains(words[0].Notice, "/boards/"+b.ID+"/memory") {
		t.Fatalf("got %+v", words)
	}
	m := lead.Message(words[0].Seq).Message
	if m.ID != entry.ID || m.Channel != "general" || scout.Waiting()+pilot.Waiting() != 0 {
		t.Errorf("got %+v", m)
	}

	// The second word is never shown to the lead, and is answered all the same.
	add(b, pilot, M{"content": "and mine", "tags": chat})
	b.Owner.DM("captain", "unrelated")
	list(b, lead, "")
	add(b, lead, M{"content": "done", "tags": chat})
	told := lead.Whoami()
	if told.Waiting != 1 || told.Since.Addressed[len(told.Since.Addressed)-1].Body != "unrelated" {
		t.Errorf("%d wait, and since has %+v", told.Waiting, told.Since)
	}

	add(b, b.Owner, M{"content": " /PAUSE\n", "tags": chat})
	if told := pilot.Whoami(); told.Paused == nil || told.Waiting != 1 {
		t.Errorf("got %+v", told.Tail)
	}
	pilot.Do("POST "+entries(b), M{"content": "/resume", "tags": chat}).Is(403)
}

func TestTheStreamGivesEachEntryOnceFromWhereItIsAsked(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	scout := b.Agent("scout")
	path := entries(b) + "/stream?"
	since := func(at time.Time) string { return path + "since=" + url.QueryEscape(at.Format(time.RFC3339Nano)) }
	one := add(b, scout, M{"content": "one"})
	two := add(b, scout, M{"content": "two", "tags": chat})
	now, all, afterOne := scout.Listen(path), scout.Listen(path+"since=2001-01-01"), scout.Listen(since(one.CreatedAt))
	notes, future := scout.Listen(since(two.CreatedAt)+"&is_chat=false"), scout.Listen(since(b.Now().Add(time.Hour)))
	ticket := boardtest.As[wire.Ticket](scout.Do("POST /v1/stream/tickets", nil)).Ticket
	chats := b.Bearer("").Listen(path + "is_chat=true&ticket=" + ticket)
	b.AwaitLive("scout", true)

	remember(scout, M{"title": "Three", "text": "x"})
	want(t, streamed(t, now, 1), "# Three\n\nx")
	want(t, streamed(t, notes, 1), "# Three\n\nx")
	want(t, streamed(t, all, 3), "one", "two", "# Three\n\nx")
	want(t, streamed(t, afterOne, 1), "two")
	remember(scout, M{"title": "Three", "text": "y"})
	scout.Post("shop", "elsewhere")
	scout.Post("general", "four")
	b.Advance(2 * time.Hour)
	add(b, scout, M{"content": "five"})
	want(t, streamed(t, now, 2), "four", "five")
	want(t, streamed(t, notes, 1), "five")
	want(t, streamed(t, chats, 1), "four")
	want(t, streamed(t, future, 1), "five")

	b.Restart()
	resumed := all.Resume()
	want(t, streamed(t, resumed, 2), "four", "five")
	b.Owner.Do("DELETE /v1/agents/scout", nil).OK()
	if rest := resumed.Rest(); len(rest) != 0 {
		t.Errorf("got %+v", rest)
	}
}

func TestConcurrentEntriesStreamInTheOrderOfTheList(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	scout, reader := b.Agent("scout"), b.Owner
	if b.Config().Database != "" {
		reader = b.Node(t).Owner
	}
	stream := reader.Listen(entries(b) + "/stream")
	for _, r := range boardtest.Race(150, func(i int) *boardtest.Response {
		return scout.Do("POST "+entries(b), M{"content": fmt.Sprint(i), "tags": chat[:i%2]})
	}) {
		r.Is(200)
	}
	listed, _ := list(b, scout, "")
	live, replayed := streamed(t, stream, 150), streamed(t, reader.Listen(entries(b)+"/stream?since=2001-01-01"), 150)
	for i, content := range listed {
		if live[149-i] != content || replayed[149-i] != content {
			t.Fatalf("listed %v\nlive %v\nreplayed %v", listed, live, replayed)
		}
	}
}
