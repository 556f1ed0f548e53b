package redact

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"aboard/internal/fault"
	"aboard/internal/secret"
	"aboard/internal/store"
)

const (
	minTargetChars = 8
	maxTargetBytes = 64 << 10
	// traceBytes is the length of the prefix and the suffix that Traces returns.
	traceBytes = 16
)

// scalar matches a string or a number in valid JSON.
var scalar = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|-?[0-9][0-9.eE+-]*`)

// Target is a text to be masked.
type Target struct {
	Text string
	// spellings has the text, its JSON-escaped forms, and its forms with either kind of line break.
	spellings []string
}

// NewTarget checks a text as a caller gave it.
func NewTarget(text string) (*Target, error) {
	text = strings.TrimSpace(strings.TrimPrefix(text, "\ufeff"))
	switch {
	case utf8.RuneCountInString(text) < minTargetChars:
		return nil, fault.New(fault.Invalid,
			"A text to redact has at least %d characters, outer spaces aside: a shorter one would match too much. "+
				"Give more of it.",
			minTargetChars)
	case len(text) > maxTargetBytes:
		return nil, fault.New(fault.Invalid,
			"A text to redact is at most %d KiB. Redact it in parts.", maxTargetBytes>>10)
	case strings.ContainsRune(text, 0) || !utf8.ValidString(text):
		return nil, fault.New(fault.Invalid, "A text to redact is UTF-8 with no NUL character.")
	case strings.Contains(secret.Masked, text): //nolint:gocritic // It does ask whether the text is part of the mask.
		return nil, fault.New(fault.Invalid, "That text is the mask itself. Give the text that leaked.")
	}
	unix := strings.ReplaceAll(text, "\r\n", "\n")
	htmlSafe, _ := json.Marshal(text) // A string always encodes.
	quoted := quote(text)
	spellings := []string{
		text, unix, strings.ReplaceAll(unix, "\n", "\r\n"), quoted[1 : len(quoted)-1],
		string(htmlSafe[1 : len(htmlSafe)-1]),
	}
	slices.SortFunc(spellings, func(a, b string) int { return len(b) - len(a) })
	return &Target{Text: text, spellings: slices.Compact(spellings)}, nil
}

// Mask masks the target in plain text.
func (t *Target) Mask(text string) string {
	for _, spelling := range t.spellings {
		text = strings.ReplaceAll(text, spelling, secret.Masked)
	}
	return text
}

// MaskJSON masks the target in the keys and values of a JSON text, however
// they are escaped, and leaves every other byte as it is.
func (t *Target) MaskJSON(raw string) string {
	raw = scalar.ReplaceAllStringFunc(raw, func(token string) string {
		value := token
		if token[0] == '"' && json.Unmarshal([]byte(token), &value) != nil {
			return token
		}
		if masked := t.Mask(value); masked != value {
			return quote(masked)
		}
		return token
	})
	// A remaining match spans several tokens, as "password":"hunter2" does. Mask each of them whole.
	if !strings.Contains(t.Text, `"`) || !strings.Contains(raw, t.Text) {
		return raw
	}
	var out strings.Builder
	done := 0
	for _, token := range scalar.FindAllStringIndex(raw, -1) {
		around := raw[max(0, token[0]-len(t.Text)+1):min(len(raw), token[1]+len(t.Text)-1)]
		if strings.Contains(around, t.Text) {
			out.WriteString(raw[done:token[0]] + quote(secret.Masked))
			done = token[1]
		}
	}
	return out.String() + raw[done:]
}

// query selects the rows that contain the target's longest line, or an escape that could hide it.
func (t *Target) query() store.TextQuery {
	lines := strings.FieldsFunc(t.Text, func(r rune) bool { return r == '\n' || r == '\r' })
	line := slices.MaxFunc(lines, func(a, b string) int { return len(a) - len(b) })
	return store.TextQuery{Line: line, Escaped: len(t.spellings) > 1, Longest: len(t.spellings[0])}
}

// maskRow masks a row's texts in place, and reports whether that changed any.
func (t *Target) maskRow(row store.TextRow) (changed bool) {
	for i, text := range row.Texts {
		if i < len(row.Table.Plain) {
			row.Texts[i] = t.Mask(text)
		} else {
			row.Texts[i] = t.MaskJSON(text)
		}
		changed = changed || row.Texts[i] != text
	}
	return changed
}

// Traces returns the prefixes and suffixes to look for in a file, where a page boundary may split the text.
func (t *Target) Traces() []string {
	var traces []string
	for _, spelling := range t.spellings {
		size := min(len(spelling), traceBytes)
		traces = append(traces, spelling[:size], spelling[len(spelling)-size:])
	}
	slices.Sort(traces)
	return slices.Compact(traces)
}

func quote(text string) string {
	var buf bytes.Buffer
	encoder := json.NewEncoder(&buf)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // A string always encodes.
	return strings.TrimSuffix(buf.String(), "\n")
}
