package webhook

import (
	"bytes"
	"encoding/json"
	"maps"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"unicode/utf8"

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

var (
	// curl labels every body as a form, so a body is parsed as one only if it starts like one.
	formStart = regexp.MustCompile(`^[\w.%\[\]-]+=`)
	// secretField names a field whose value is a credential whatever it looks like.
	secretField = regexp.MustCompile(`(?i)(token|secret|password|passwd|authorization|api[_-]?key|private[_-]?key)$`)
)

// inboundPayload is an inbound delivery as the board keeps it, with credentials masked.
type inboundPayload struct {
	Summary string // for a channel
	Note    string // the summary, and the data if that says more
}

// parsePayload parses a delivery's body as JSON, a form or plain text. The note is truncated to noteBytes.
func parsePayload(header http.Header, body []byte, noteBytes int) (inboundPayload, error) {
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), body) // It replaces what it cannot read.
	text := strings.TrimSpace(string(decoded))
	data := parseJSON(text)
	if data == nil {
		data = parseForm(header.Get("Content-Type"), text)
	}
	var p inboundPayload
	if data == nil {
		p.Note = clean(text)
		p.Summary = shorten(p.Note)
	} else {
		p = describe(firstHeader(header, "X-GitHub-Event"), mask(data))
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

func describe(githubEvent string, data any) inboundPayload {
	fields, _ := data.(map[string]any)
	if githubEvent != "" && fields != nil {
		line := githubLine(clean(githubEvent), fields)
		dropLinks(fields)
		return inboundPayload{line, line + "\n\n" + string(encode(fields))}
	}
	for _, name := range []string{"text", "content", "message"} {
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

// parseJSON returns the object or the list that a text is, or nil.
func parseJSON(text string) (data any) {
	if !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") || !json.Valid([]byte(text)) {
		return nil
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	_ = decoder.Decode(&data) // It is valid.
	return data
}

// parseForm returns a form's fields, or the JSON that GitHub and Slack's senders put in one called payload, or nil.
func parseForm(contentType, text string) any {
	var values url.Values
	switch media, params, _ := mime.ParseMediaType(contentType); {
	case media == "application/x-www-form-urlencoded" && formStart.MatchString(text):
		var err error
		values, err = url.ParseQuery(text)
		if err != nil {
			return nil
		}
	case media == "multipart/form-data":
		// With room for the whole text, no part goes to a temporary file.
		form, err := multipart.NewReader(bytes.NewBufferString(text), params["boundary"]).ReadForm(int64(len(text)))
		if err != nil || len(form.File) > 0 {
			return nil
		}
		values = form.Value
	default:
		return nil
	}
	if data := parseJSON(strings.TrimSpace(values.Get("payload"))); data != nil {
		return data
	}
	fields := map[string]any{}
	for name, all := range values {
		fields[name] = strings.Join(all, "\n")
	}
	return fields
}

// clean makes a text fit to store and to show.
func clean(text string) string {
	text = strings.ReplaceAll(strings.ToValidUTF8(text, "\ufffd"), "\x00", "")
	return secret.Mask(trim(strings.ReplaceAll(text, "\r\n", "\n")))
}

// mask cleans decoded data, in which no escape can hide a credential any more.
func mask(data any) any {
	switch data := data.(type) {
	case string:
		return clean(data)
	case []any:
		for i, item := range data {
			data[i] = mask(item)
		}
	case map[string]any:
		masked := make(map[string]any, len(data))
		for name, item := range data {
			if text, _ := item.(string); text != "" && secretField.MatchString(name) {
				item = secret.Masked
			}
			masked[clean(name)] = mask(item)
		}
		return masked
	}
	return data
}

// dropLinks takes out the API addresses that make up most of what GitHub sends, and that a model would pay to read.
func dropLinks(data any) {
	switch data := data.(type) {
	case []any:
		for _, item := range data {
			dropLinks(item)
		}
	case map[string]any:
		maps.DeleteFunc(data, func(name string, item any) bool {
			dropLinks(item)
			text, _ := item.(string)
			return name == "_links" || name == "avatar_url" || strings.HasPrefix(text, "https://api.github.com/")
		})
	}
}
