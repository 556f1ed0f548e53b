package input

import (
	"bytes"
	"encoding/json"
	"strings"
	"unicode/utf8"

	"aboard/internal/fault"
	"aboard/internal/secret"
)

// The limits of a message.
const (
	MaxBody     = 4000 // characters
	MaxMetadata = 8192 // bytes
)

// Message is the checked content of a post.
type Message struct {
	Body     string
	Metadata string // compact JSON, or ""
	Blocked  bool   // the metadata asks for a flag
}

// CheckMessage checks a post's body and metadata.
func CheckMessage(body string, metadata json.RawMessage, allowSecret bool) (*Message, error) {
	switch length := utf8.RuneCountInString(body); {
	case strings.TrimSpace(body) == "":
		return nil, fault.New(fault.Invalid, "body is empty. Write 1 to 4,000 characters.")
	case length > MaxBody:
		return nil, fault.New(fault.Invalid,
			"body has %d characters, and the limit is 4,000. Shorten it, or send the long part as a file: "+
				"give `aboard post` or `aboard dm` --file PATH, or POST /v1/files.", length)
	case strings.ContainsRune(body, 0) || !utf8.ValidString(body):
		return nil, fault.New(fault.Invalid, "body holds a NUL or bytes that are not UTF-8. Send text only.")
	}
	m := &Message{Body: body}
	texts := []string{body}
	if raw := bytes.TrimSpace(metadata); len(raw) > 0 && string(raw) != "null" {
		var compact bytes.Buffer
		var fields map[string]any
		decoder := json.NewDecoder(bytes.NewReader(raw))
		decoder.UseNumber()
		if !utf8.Valid(raw) || json.Compact(&compact, raw) != nil || decoder.Decode(&fields) != nil {
			return nil, fault.New(fault.Invalid, "metadata must be a JSON object.")
		}
		if compact.Len() > MaxMetadata {
			return nil, fault.New(fault.Invalid, "metadata has %d bytes, and the limit is 8,192.", compact.Len())
		}
		m.Metadata = compact.String()
		m.Blocked = fields["blocked"] == true
		// The raw text shows a value beside its key, and what a repeated key hides.
		texts = appendTexts(append(texts, m.Metadata), fields)
	}
	if !allowSecret {
		if what, found := secret.Detect(strings.Join(texts, "\n")); found {
			return nil, fault.New(fault.LooksLikeSecret,
				"The message looks like it holds a credential (%s), so nobody was sent it. "+
					"Take that out, or say allowSecret if it is harmless.", what)
		}
	}
	return m, nil
}

// appendTexts collects the keys and strings of a JSON value, free of their escapes.
func appendTexts(texts []string, value any) []string {
	switch value := value.(type) {
	case string:
		texts = append(texts, value)
	case []any:
		for _, item := range value {
			texts = appendTexts(texts, item)
		}
	case map[string]any:
		for key, item := range value {
			texts = appendTexts(append(texts, key), item)
		}
	}
	return texts
}
