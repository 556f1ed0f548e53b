package webhook

import (
	"bytes"
	"encoding/json"
	"mime"
	"net/http"
	"slices"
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
	// retryFor is how long a delivery is retried. It is shorter for notifications to people, which go stale.
	retryFor       time.Duration
	goneIfNotFound bool
}

var formats = map[string]format{
	wire.FormatJSON: {
		write:    func(p *wire.WebhookPayload) ([]byte, http.Header) { return asJSON(p) },
		retryFor: 72 * time.Hour,
	},
	wire.FormatNtfy:    {write: forNtfy, retryFor: 6 * time.Hour},
	wire.FormatSlack:   {write: forSlack, retryFor: 24 * time.Hour, goneIfNotFound: true},
	wire.FormatDiscord: {write: forDiscord, retryFor: 24 * time.Hour, goneIfNotFound: true},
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
	if p.Type == wire.EventPushWithdrawn {
		return nil, http.Header{}
	}
	c := cardFor(p)
	header := http.Header{
		"Content-Type": {"text/plain; charset=utf-8"},
		"X-Title":      {mime.BEncoding.Encode("UTF-8", c.title)},
		"X-Priority":   {c.priority},
		"X-Tags":       {c.icon},
		"X-Click":      {p.Data.URL},
	}
	if slices.Contains(newMessageEvents, p.Type) && p.Data.Message.Flagged {
		header.Set("X-Sequence-ID", sequenceID(p))
	}
	return []byte(truncate(markup.Preview(c.text, ntfyBytes), ntfyBytes, utf8.RuneLen)), header
}

// Slack mentions need <…>, so escaping these three characters prevents them.
var (
	slackEscape = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	slackQuote  = strings.NewReplacer("\n", "\n> ")
)

func forSlack(p *wire.WebhookPayload) ([]byte, http.Header) {
	c := cardFor(p)
	quote := func(text string) string { return slackQuote.Replace(slackEscape.Replace(text)) }
	heading := "*<" + slackEscape.Replace(p.Data.URL) + "|" + slackEscape.Replace(c.title) + ">*\n> "
	text := truncate(c.text, slackLength-utf16Len(heading), func(r rune) int { return utf16Len(quote(string(r))) })
	return asJSON(map[string]any{"text": heading + quote(text), "unfurl_links": false, "unfurl_media": false})
}

func forDiscord(p *wire.WebhookPayload) ([]byte, http.Header) {
	const suppressEmbeds = 4
	c := cardFor(p)
	heading := "**" + c.title + "**\n<" + p.Data.URL + ">\n>>> "
	// A zero-width space keeps a link from hiding where it leads.
	text := truncate(strings.ReplaceAll(c.text, "](", "]\u200b("), discordLength-utf16Len(heading), utf16.RuneLen)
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

func utf16Len(text string) int { return len(utf16.Encode([]rune(text))) }

// truncate truncates a text between characters, with an ellipsis, so that its total cost is at most limit.
func truncate(text string, limit int, cost func(rune) int) string {
	spent, end, mark := 0, 0, cost('…')
	for i, r := range text {
		if spent+mark <= limit {
			end = i
		}
		spent += cost(r)
		if spent > limit {
			return text[:end] + "…"
		}
	}
	return text
}
