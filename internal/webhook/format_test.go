package webhook

import (
	"encoding/json"
	"mime"
	"net/http"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"aboard/internal/wire"
)

func flagged(body string) *wire.WebhookPayload {
	p := &wire.WebhookPayload{Type: wire.EventMessageFlagged}
	p.Data.Message = &wire.Message{From: strings.Repeat("a", 48), Channel: strings.Repeat("c", 48), Body: &body}
	p.Data.URL = "https://board.example.com/m/7?board=0190f3a2-0000-7000-8000-000000000000"
	return p
}

func field(t *testing.T, body []byte, name string) string {
	t.Helper()
	var fields map[string]any
	if err := json.Unmarshal(body, &fields); err != nil {
		t.Fatal(err)
	}
	text, _ := fields[name].(string)
	return text
}

func TestTheLongestMessageFitsEveryReceiver(t *testing.T) {
	for _, piece := range []string{"a", "é", "界", "🚢", "&", "<", "a\n", "]("} {
		p := flagged(strings.Repeat(piece, 4000/utf8.RuneCountInString(piece)))
		push, _ := forNtfy(p)
		slack, _ := forSlack(p)
		discord, _ := forDiscord(p)
		for name, got := range map[string]struct {
			text        string
			size, limit int
		}{
			"ntfy":    {string(push), len(push), 1000},
			"slack":   {field(t, slack, "text"), utf16Len(field(t, slack, "text")), 4000},
			"discord": {field(t, discord, "content"), utf16Len(field(t, discord, "content")), 2000},
		} {
			if got.size > got.limit || got.size < got.limit-8 || !utf8.ValidString(got.text) ||
				!strings.HasSuffix(got.text, "…") {
				t.Errorf("%s with %q: %d of %d, ending %q", name, piece, got.size, got.limit,
					got.text[len(got.text)-12:])
			}
		}
		if text := field(t, slack, "text"); strings.Count(text, "&") != strings.Count(text, ";") {
			t.Errorf("an entity was split: %q", text[len(text)-12:])
		}
	}
}

func TestFitCutsOnlyWhatIsTooLong(t *testing.T) {
	for limit, want := range map[int]string{8: "ab🚢cd", 7: "ab…", 5: "ab…", 4: "a…", 3: "…"} {
		if got := truncate("ab🚢cd", limit, utf8.RuneLen); got != want {
			t.Errorf("in %d bytes: got %q, want %q", limit, got, want)
		}
	}
}

func TestATitleIsOneLineOfASCIIThatDecodesToItself(t *testing.T) {
	p := &wire.WebhookPayload{Type: wire.EventWebhookTest}
	name := strings.Repeat("Zoë 船", 12)
	p.Data.Board.Name = name + "\r\nX-Email: x"
	_, header := forNtfy(p)
	raw := header.Get("X-Title")
	title, err := new(mime.WordDecoder).DecodeHeader(raw)
	if err != nil || title != "Test from "+name+" X-Email: x" ||
		strings.ContainsFunc(raw, func(r rune) bool { return r < ' ' || r > '~' }) {
		t.Errorf("got %q, which is %q (%v)", raw, title, err)
	}
}

func TestAnAnswerDecidesWhatHappensNext(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		format           string
		status           int
		retryAfter, body string
		final, gone      bool
		wait             time.Duration
	}{
		{format: "json", status: 204},
		{format: "json", status: 400},
		{format: "json", status: 404},
		{format: "json", status: 410, gone: true},
		{format: "json", status: 429, wait: 5 * time.Second},
		{format: "json", status: 503, retryAfter: "120", wait: 2 * time.Minute},
		{format: "json", status: 503, retryAfter: "Tue, 01 Jan 2030 00:10:00 GMT", wait: 10 * time.Minute},
		{format: "json", status: 503, retryAfter: "1e300", wait: 24 * time.Hour},
		{format: "json", status: 503, retryAfter: "NaN"},
		{format: "json", status: 503, retryAfter: "-5"},
		{format: "ntfy", status: 403, final: true},
		{format: "ntfy", status: 404, final: true},
		{format: "ntfy", status: 429, body: `{"code":42901}`, wait: 5 * time.Second},
		{format: "ntfy", status: 429, body: `{"code":42908}`, wait: time.Hour},
		{format: "ntfy", status: 429, body: `{"code":42909}`, wait: 10 * time.Minute},
		{format: "slack", status: 400, body: "invalid_payload", final: true},
		{format: "slack", status: 500},
		{format: "discord", status: 404, final: true, gone: true},
		{format: "discord", status: 429, retryAfter: "1", body: `{"retry_after":1.5}`, wait: 1500 * time.Millisecond},
	} {
		response := &http.Response{StatusCode: c.status, Header: http.Header{"Retry-After": {c.retryAfter}}}
		o := classifyResponse(&Hook{Format: c.format}, response, []byte(c.body), now)
		if o.final != c.final || o.gone != c.gone || o.retryAfter != c.wait || (o.Problem == "") != (c.status == 204) {
			t.Errorf("%+v: got %+v", c, o)
		}
	}
}
