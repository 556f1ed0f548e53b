package webhook

import (
	"bytes"
	"encoding/json"
	"mime"
	"net/http"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"aboard/internal/markup"
	"aboard/internal/wire"
)

// format is what one kind of receiver takes.
type format struct {
	write func(*wire.WebhookPayload) ([]byte, http.Header)
	// patience is how long a delivery is tried for. News for a person goes stale sooner.
	patience       time.Duration
	goneIfNotFound bool
}

var formats = map[string]format{
	wire.FormatJSON: {
		write:    func(p *wire.WebhookPayload) ([]byte, http.Header) { return asJSON(p) },
		patience: 72 * time.Hour,
	},
	wire.FormatNtfy:    {write: forNtfy, patience: 6 * time.Hour},
	wire.FormatSlack:   {write: forSlack, patience: 24 * time.Hour, goneIfNotFound: true},
	wire.FormatDiscord: {write: forDiscord, patience: 24 * time.Hour, goneIfNotFound: true},
}

const (
	// ntfy turns a body of 4,096 bytes into a file, and a phone's push must hold
	// the body, the title and the link in 4,000. A lock screen shows far less.
	ntfyBytes = 1000
	// Slack and Discord are counted in UTF-16 units, the strictest reading of their limits.
	slackLength   = 4000
	discordLength = 2000
)

func forNtfy(p *wire.WebhookPayload) ([]byte, http.Header) {
	c := cardFor(p)
	return []byte(fit(markup.Preview(c.text, ntfyBytes), ntfyBytes, utf8.RuneLen)), http.Header{
		"Content-Type": {"text/plain; charset=utf-8"},
		"X-Title":      {mime.BEncoding.Encode("UTF-8", c.title)},
		"X-Priority":   {c.priority},
		"X-Tags":       {c.icon},
		"X-Click":      {p.Data.URL},
	}
}

// Slack pings only through <…>, so escaping these three disarms every text.
var (
	slackEscape = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	slackQuote  = strings.NewReplacer("\n", "\n> ")
)

func forSlack(p *wire.WebhookPayload) ([]byte, http.Header) {
	c := cardFor(p)
	quote := func(text string) string { return slackQuote.Replace(slackEscape.Replace(text)) }
	heading := "*<" + slackEscape.Replace(p.Data.URL) + "|" + slackEscape.Replace(c.title) + ">*\n> "
	text := fit(c.text, slackLength-units(heading), func(r rune) int { return units(quote(string(r))) })
	return asJSON(map[string]any{"text": heading + quote(text), "unfurl_links": false, "unfurl_media": false})
}

func forDiscord(p *wire.WebhookPayload) ([]byte, http.Header) {
	const suppressEmbeds = 4
	c := cardFor(p)
	heading := "**" + c.title + "**\n<" + p.Data.URL + ">\n>>> "
	// A zero-width space keeps a link from hiding where it leads.
	text := fit(strings.ReplaceAll(c.text, "](", "]\u200b("), discordLength-units(heading), utf16.RuneLen)
	return asJSON(map[string]any{
		"content":          heading + text,
		"allowed_mentions": map[string]any{"parse": []string{}},
		"flags":            suppressEmbeds,
	})
}

func asJSON(value any) ([]byte, http.Header) {
	return encode(value), http.Header{"Content-Type": {"application/json"}}
}

// encode leaves < and & as they are, so that a text reads as it was typed.
func encode(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // Wire shapes, and what was decoded from JSON, always encode.
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}

func units(text string) int { return len(utf16.Encode([]rune(text))) }

// fit cuts a text between characters so that it costs at most room, and shows where it did.
func fit(text string, room int, cost func(rune) int) string {
	spent, end, mark := 0, 0, cost('…')
	for i, r := range text {
		if spent+mark <= room {
			end = i
		}
		if spent += cost(r); spent > room {
			return text[:end] + "…"
		}
	}
	return text
}
