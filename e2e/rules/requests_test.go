package rules

import (
	"strings"
	"testing"

	"aboard/internal/server"
	"aboard/internal/wire"
)

const postGeneral = "POST /v1/channels/general/messages"

func TestBrokenJSONIsRefused(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	unchanged(t, b, func() {
		for _, body := range []string{
			`{`, `{"body":"x"`, `{"body":"x",}`, `{'body':'x'}`, `body=x`, `{"body":"x"}{"body":"y"}`,
			"{\"body\":\"\xff\"}",
		} {
			scout.Do(postGeneral, body).Refused(400, "bad_request")
		}
		for _, body := range []string{``, `null`, `[]`, `"x"`, `{}`, `{"body":["x"]}`} {
			r := scout.Do(postGeneral, body)
			assert(t, r.Status == 400 || r.Status == 422, "want a refusal of %q, but %s", body, r)
		}
	})
}

func TestAnUnknownFieldIsRefusedByName(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	unchanged(t, b, func() {
		for _, r := range []*Response{
			scout.Try("general", M{"body": "x", "surprise": 1}),
			scout.Do("POST /v1/dm", M{"to": "ada", "body": "x", "surprise": 1}),
			scout.Do("POST /v1/inbox", M{"surprise": 1}),
			setStatus(scout, M{"text": "x", "surprise": 1}),
			tryJoin(b, M{"handle": "pilot", "surprise": 1}),
			b.Owner.Do("POST /v1/boarding-key", M{"surprise": 1}),
		} {
			contains(t, "the refusal", r.Refused(422, "invalid").Detail, "surprise")
		}
	})
}

func TestAnOmittedFieldIsNotTakenForItsZeroValue(t *testing.T) {
	b := start(t)
	b.Agent("scout").Do("PATCH /v1/channels/general", M{"topic": "kept"}).OK()
	makeLead(b, "scout", true)
	unchanged(t, b, func() {
		b.Owner.Do("PATCH /v1/agents/scout", M{}).Refused(422, "invalid")
		b.Owner.Do("PATCH /v1/channels/general", M{}).Refused(422, "invalid")
	})
}

func TestABodyIsReadAsJSONHoweverItIsSentOrSaved(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	for _, kind := range []string{
		"application/x-www-form-urlencoded", "text/plain", "application/json; charset=utf-8",
	} {
		scout.With("Content-Type", kind).Post("general", "as curl sends it")
	}
	scout.Do(postGeneral, "\ufeff{\r\n  \"body\": \"from a file\"\r\n}\r\n").Is(201)
	b.Bearer("").With("Authorization", "bearer  "+scout.Token).Whoami()
}

func TestAForeignOriginOrHostIsRefused(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	unchanged(t, b, func() {
		for _, c := range []*Caller{
			scout.With("Origin", "https://elsewhere.example"),
			scout.With("Origin", "null"),
			scout.With("Host", "elsewhere.example"),
			scout.With("Host", "localhost.elsewhere.example").With("Origin", "http://localhost.elsewhere.example"),
		} {
			c.Try("general", "x").Refused(403, "forbidden")
		}
	})
	scout.With("Host", "elsewhere.example").Get("/v1/whoami").Refused(403, "forbidden")
	scout.With("Origin", b.URL()).Post("general", "from the window")
	scout.With("Host", strings.Replace(b.URL(), "http://127.0.0.1", "localhost", 1)).Whoami()
}

func TestOddNamesInAPathOrHeaderAreRefusedAndBreakNothing(t *testing.T) {
	b := start(t)
	unchanged(t, b, func() {
		for _, name := range []string{
			"%00", "a%00b", "%ff%fe", "%20", "@", "%23", "@a+", "@+@", "a%2Fb", "-1", "0", "99999999999999999999",
			strings.Repeat("x", 5000),
		} {
			for _, route := range []string{
				"GET /v1/channels/*/messages", "GET /v1/channels/@*/messages",
				"POST /v1/channels/*/follow", "POST /v1/channels/*/restore", "GET /v1/stream?channels=x*",
				"GET /v1/messages/*", "DELETE /v1/flags/*", "DELETE /v1/agents/*",
				"DELETE /v1/tokens/*", "DELETE /v1/people/*", "DELETE /v1/actors/ada/hands/*",
			} {
				r := b.Owner.Do(strings.Replace(route, "*", name, 1), nil)
				assert(t, r.Status/100 == 4, "want a refusal, but %s", r)
			}
		}
		for _, r := range []*Response{
			b.Owner.With(wire.HeaderBoard, "\xff").Get("/v1/whoami"),
			b.Owner.With(wire.HeaderIdempotency, strings.Repeat("k", 5000)).Try("general", "x"),
			b.Owner.Do("POST /v1/invites", M{"email": "a\x00b@example.test"}),
			b.Owner.Do("POST /v1/dm", M{"to": "a\x00b", "body": "x"}),
			b.Owner.Try("general", M{"body": "x", "replyTo": "a\x00b"}),
		} {
			assert(t, r.Status/100 == 4, "want a refusal, but %s", r)
		}
	})
}

func TestAnEmptyListIsAListAndTimesAreUTC(t *testing.T) {
	b := start(t)
	joined := tryJoin(b, M{"handle": "scout"})
	contains(t, "a join", text(joined), `"near":[]`, `"hands":[]`)
	scout := b.Bearer(as[wire.Joined](joined).Token)
	contains(t, "a map", text(scout.Do("POST /v1/inbox", M{"ack": true})),
		`"crew":[]`, `"recent":[]`, `"facts":[]`, `"pages":[]`)
	for _, c := range []struct {
		answer *Response
		want   []string
	}{
		{scout.Do("POST /v1/inbox", M{}), []string{`"items":[]`, `"more":false`}},
		{scout.Get("/v1/channels/general/messages"), []string{`"messages":[]`}},
		{scout.Get("/v1/flags"), []string{`"messages":[]`}},
		{scout.Get("/v1/holds"), []string{`"holds":[]`}},
		{setStatus(scout, M{"text": "x"}), []string{`"holds":[]`, `"released":[]`}},
		{scout.Do("DELETE /v1/status", nil), []string{`"released":[]`}},
		{b.Owner.Get("/v1/channels"), []string{`"crewThreads":[]`}},
		{
			scout.Try("general", "x"),
			[]string{
				`"watching":[]`, `"addressed":[]`, `"createdAt":"` + b.Now().UTC().Format("2006-01-02T15:04:05"),
				`Z","deletedAt":null`,
			},
		},
		{scout.Get("/v1/messages/%d", say(scout, "general", "x")), []string{`"receipts":[]`}},
	} {
		contains(t, "the answer", text(c.answer.OK()), c.want...)
	}
}

func TestASecondServerOnOneDataDirectoryIsRefused(t *testing.T) {
	b := start(t, func(c *server.Config) { c.Database = "" })
	config := b.Config()
	config.Listen = "127.0.0.1:0"
	second, err := server.Start(t.Context(), config)
	if err == nil {
		t.Fatalf("a second server started, and closed with %v", second.Close())
	}
	contains(t, "the error", err.Error(), "already serving", config.Data)
	b.Owner.Post("general", "the first is unharmed")
}

func TestHealthNeedsNoCredential(t *testing.T) {
	b := start(t)
	for _, path := range []string{"/healthz", "/readyz"} {
		equal(t, path, text(b.Bearer("").Get("%s", path).Is(200)), `{"ok":true}`+"\n")
	}
	contains(t, "/openapi.json", text(b.Bearer("").Get("/openapi.json").OK()), `"/v1/inbox"`)
}
