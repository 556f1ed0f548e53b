package rest_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"aboard/internal/boardtest"
	"aboard/internal/fault"
	"aboard/internal/server"
	"aboard/internal/wire"
)

const post = "POST /v1/channels/fresh/messages"

func nested(levels int) string {
	return strings.Repeat(`{"a":`, levels) + "1" + strings.Repeat("}", levels)
}

func TestBadInputIsRefusedByNameAndChangesNothing(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	scout, gone := b.Agent("scout"), b.Agent("gone")
	token := boardtest.As[wire.Tokens](b.Owner.Get("/v1/agents/gone/tokens")).Tokens[0]
	b.Owner.Do("DELETE /v1/tokens/"+token.ID, nil).OK()
	foreign := b.Another("grace").Owner.Post("secrets", "ours").Message
	word := b.Owner.Post("general", "@scout a word").Message
	const hello = `{"body":"hello"}`

	for _, c := range []struct {
		name        string
		caller      *boardtest.Caller
		route, body string
		code        fault.Code
		says        string
	}{
		{"cut short", scout, post, `{"body":"hel`, fault.BadRequest, "JSON"},
		{"trailing comma", scout, post, `{"body":"a",}`, fault.BadRequest, "byte 13"},
		{"two objects", scout, post, hello + hello, fault.BadRequest, "one object"},
		{"a list", scout, post, `[]`, fault.BadRequest, "object"},
		{"null", scout, post, `null`, fault.BadRequest, "object"},
		{"a form", scout, post, `body=hello`, fault.BadRequest, "object"},
		{"Latin-1", scout, post, "{\"body\":\"caf\xe9\"}", fault.BadRequest, "UTF-8"},
		{"unknown field", scout, post, `{"text":"hello"}`, fault.Invalid, `"text". This call takes: body,`},
		{
			"wrong type", scout, "POST /v1/dm", `{"to":"ada","body":7}`,
			fault.Invalid, `"body" has a JSON number where it takes a string`,
		},
		{"fraction", scout, "PUT /v1/status", `{"text":"a","ttl":1.5}`, fault.Invalid, "whole number"},
		{"too deep", scout, post, `{"body":"a","metadata":` + nested(32) + `}`, fault.Invalid, "32 levels"},
		{"too large", scout, post, `{"body":"` + strings.Repeat("a", 256<<10) + `"}`, fault.TooLarge, "256 KiB"},
		{"no topic", scout, "PATCH /v1/channels/general", `{}`, fault.Invalid, `"topic"`},
		{"no lead", b.Owner, "PATCH /v1/agents/scout", `{}`, fault.Invalid, `"lead"`},
		{
			"unknown parameter", scout, "GET /v1/channels/general/messages?befor=2", "",
			fault.Invalid, `"befor". This call takes: before,`,
		},
		{
			"wrong parameter", scout, "GET /v1/channels/general/messages?limit=many", "",
			fault.Invalid, `"limit" takes a whole number`,
		},
		{"parameter twice", scout, "GET /v1/channels/general/messages?limit=1&limit=2", "", fault.Invalid, "once"},
		{"broken query", scout, "GET /v1/whoami?map=%zz", "", fault.BadRequest, "query"},
		{"query for a body", scout, "POST /v1/inbox?ack=true", "", fault.Invalid, "JSON body"},
		{"NUL in the query", scout, "GET /v1/holds?path=a%00", "", fault.Invalid, "NUL"},
		{"NUL in the path", scout, "GET /v1/messages/a%00", "", fault.BadRequest, "NUL"},
		{"bad position", scout.With("Last-Event-ID", "soon"), "GET /v1/stream", "", fault.Invalid, "Last-Event-ID"},
		{"foreign origin", scout.With("Origin", "https://evil.example"), post, hello, fault.Forbidden, "origin"},
		{
			"foreign origin reading", scout.With("Origin", "https://evil.example"), "GET /v1/whoami", "",
			fault.Forbidden, "origin",
		},
		{"foreign host", scout.With("Host", "evil.example"), post, hello, fault.Forbidden, "--allow-host"},
		{"foreign channel", scout, "POST /v1/channels/" + foreign.ChannelID + "/messages", hello, fault.NotFound, ""},
		{"foreign message", b.Owner, "DELETE /v1/messages/" + foreign.ID, "", fault.NotFound, ""},
		{"foreign actor", scout, "POST /v1/dm", `{"body":"a","to":"` + foreign.FromID + `"}`, fault.NotFound, ""},
		{"revoked token", gone, post, hello, fault.Unauthorized, ""},
		{"boarding key", b.Bearer(b.Key), post, hello, fault.Unauthorized, ""},
		{"token in the query", b.Bearer(""), "GET /v1/stream?ticket=" + scout.Token, "", fault.Unauthorized, ""},
		{"no route", scout, "GET /v1/channel", "", fault.NotFound, "/openapi.json"},
		{"wrong method", scout, "GET /v1/inbox", "", fault.WrongMethod, "takes POST"},
	} {
		t.Run(c.name, func(t *testing.T) {
			problem := c.caller.Via(b.On(t)).Do(c.route, c.body).Refused(fault.Statuses[c.code], c.code)
			if !strings.Contains(problem.Detail, c.says) {
				t.Errorf("the detail %q does not say %q", problem.Detail, c.says)
			}
		})
	}

	if told := scout.Since().Addressed; len(told) != 1 || told[0].Seq != word.Seq {
		t.Errorf("a refusal moved the cursor: since has %+v", told)
	}
	next := b.Owner.Post("general", "done").Message.Seq
	if next != word.Seq+1 || len(b.Owner.Channels().Channels) != 2 {
		t.Errorf("a refusal changed the board: seq went from %d to %d", word.Seq, next)
	}
	if strings.Contains(b.Log(), scout.Token) || strings.Contains(b.Log(), b.Key) {
		t.Error("a credential reached the log")
	}
}

func TestABodyIsTakenAsPeopleSendIt(t *testing.T) {
	t.Parallel()
	scout := boardtest.Start(t).Agent("scout")
	metadata := `{"big":9007199254740993,"deep":` + nested(30) + `,"text":"<\"` + strings.Repeat("{", 40) + `&"}`
	answer := scout.With("Content-Type", "application/x-www-form-urlencoded").
		Do(post, "\ufeff{\r\n\"body\": \"a <b> & c\",\r\n\"metadata\": "+metadata+"}\r\n").Is(http.StatusCreated)
	if text := string(answer.Body); !strings.Contains(text, `"body":"a <b> & c","metadata":`+metadata) {
		t.Errorf("the post came back as %s", text)
	}
	scout.Do("POST /v1/inbox", nil).OK()
	if boardtest.As[wire.Whoami](scout.Get("/v1/whoami?map")).Map == nil {
		t.Error("a bare ?map gave no map")
	}
}

func TestAHeadRequestMovesNoCursor(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	scout := b.Agent("scout")
	b.Owner.Post("general", "@scout a word")
	scout.Do("HEAD /v1/channels/general/messages", nil).OK()
	if me := scout.Whoami(); len(me.Since.Addressed) != 1 || me.Waiting != 1 {
		t.Errorf("after a HEAD the tail is %+v", me.Tail)
	}
}

func TestAStreamSaysWhereItStarts(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	scout := b.Agent("scout")
	last := b.Owner.Post("general", "before").Message.Seq
	opened := scout.Go("GET /v1/stream", nil)
	b.AwaitLive("scout", true)
	b.Stop()
	if text := string(opened().OK().Body); !strings.HasPrefix(text, fmt.Sprintf(": open\n\nid: %d\n\n", last)) {
		t.Errorf("the stream opened with %q", text)
	}
}

func TestOverTheRateTheAnswerSaysWhenToRetry(t *testing.T) {
	t.Parallel()
	scout := boardtest.Start(t, func(c *server.Config) { c.RateLimit = 1 }).Join("scout")
	answer := scout.Get("/v1/whoami")
	for i := 0; i < 200 && answer.Status == http.StatusOK; i++ {
		answer = scout.Get("/v1/whoami")
	}
	if answer.Refused(429, fault.RateLimited); answer.Header.Get("Retry-After") != "1" {
		t.Errorf("Retry-After is %q", answer.Header.Get("Retry-After"))
	}
}

func TestEveryRouteAsksForWhatItsDescriptionSays(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	scout := b.Agent("scout")
	description := boardtest.As[struct {
		Paths map[string]map[string]struct {
			Security []json.RawMessage
			Tags     []string
		}
	}](b.Bearer("").Get("/openapi.json"))
	bodies := map[string]string{
		"PATCH /v1/agents/general":   `{"lead":true}`,
		"PATCH /v1/webhooks/general": `{"enabled":true}`,
		"POST /v1/join":              `{"handle":"stray"}`,
	}
	guarded := 0
	for path, methods := range description.Paths {
		for method, op := range methods {
			route := strings.ToUpper(method) + " " + regexp.MustCompile(`{\w+}`).ReplaceAllString(path, "general")
			if op.Security != nil {
				guarded++
				b.Bearer("").Do(route, bodies[route]).Refused(401, fault.Unauthorized)
			}
			if op.Tags != nil {
				scout.Do(route, bodies[route]).Refused(403, fault.PersonRequired)
			}
		}
	}
	if guarded < 35 {
		t.Errorf("only %d routes ask for a credential", guarded)
	}
}
