package webhook

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/url"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"aboard/internal/fault"
	"aboard/internal/markup"
	"aboard/internal/secret"
)

const (
	// A summary is the text field, up to maxSummary characters, or else a preview of the data.
	maxSummary = 1000
	maxPreview = 200
)

// summaryFields are the fields that can hold a summary, the best first.
var summaryFields = []string{"text", "content", "message"}

// inboundPayload is an inbound delivery as the board keeps it, with credentials masked.
type inboundPayload struct {
	Summary string // for a channel
	Note    string // the summary, and the data if that says more
}

// parsePayload parses a delivery's body as JSON, a form or plain text. The note is truncated to noteBytes.
func parsePayload(header http.Header, body []byte, noteBytes int) (inboundPayload, error) {
	var p inboundPayload
	switch data, form, text := decodeBody(header, body); {
	case data.Exists():
		p = describeJSON(header, data)
	case form != nil:
		p = describe(cleanForm(form))
	default:
		p.Note = clean(text)
		p.Summary = shorten(p.Note)
	}
	if p.Summary == "" {
		return p, fault.New(fault.Invalid,
			`The delivery is empty. Send plain text, a form, or JSON such as {"text": "The build passed."}.`)
	}
	// Masking once more catches what only looks like a credential when put together, or cut short.
	p.Summary = secret.Mask(p.Summary)
	p.Note = secret.Mask(truncate(secret.Mask(p.Note), noteBytes-len(secret.Masked), utf8.RuneLen))
	return p, nil
}

// decodeBody returns a body as JSON, a form or text. The first that is set counts.
// A form is read as JSON if it has that in a field called payload, as GitHub and Slack's senders do.
func decodeBody(header http.Header, body []byte) (data gjson.Result, form url.Values, text []byte) {
	if len(body) > 0 && body[0] >= 0xef { // Only what may start with a byte order mark is worth a copy.
		body, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), body) // It replaces what it cannot read.
	}
	body = bytes.TrimSpace(body)
	if data = parseJSON(body); data.Exists() {
		return data, nil, nil
	}
	form, text = parseForm(header.Get("Content-Type"), body)
	return parseJSON([]byte(form.Get("payload"))), form, text
}

// parseJSON returns the object or the list that a text is, if any. It copies the text once, and builds no tree.
func parseJSON(text []byte) gjson.Result {
	// gjson.Valid recurses without a limit, so a deep enough body would overflow the stack.
	if json.Valid(text) {
		if data := gjson.ParseBytes(text); data.Type == gjson.JSON {
			return data
		}
	}
	return gjson.Result{}
}

// describeJSON takes the summary from anywhere in the data, although the note has only its start.
func describeJSON(header http.Header, data gjson.Result) inboundPayload {
	start := cleanData(data.Raw)
	fields, isObject := start.(map[string]any)
	if !isObject {
		return describe(start)
	}
	if line := forgeLine(header, forgeEvent{data}); line != "" {
		trimForgeData(fields)
		return inboundPayload{line, line + "\n\n" + string(encode(fields))}
	}
	for _, name := range summaryFields {
		if value := data.Get(name); value.Type == gjson.String {
			fields[name] = cleanScalar(value)
		}
	}
	return describe(fields)
}

func describe(data any) inboundPayload {
	fields, _ := data.(map[string]any)
	for _, name := range summaryFields {
		if text, _ := fields[name].(string); text != "" {
			p := inboundPayload{shorten(text), text}
			delete(fields, name)
			if len(fields) > 0 {
				p.Note += "\n\n" + string(encode(fields))
			}
			return p
		}
	}
	whole := string(encode(data))
	return inboundPayload{markup.Preview(whole, maxPreview), whole}
}

func shorten(text string) string { return truncate(text, maxSummary, func(rune) int { return 1 }) }
