package webhook

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"

	"aboard/internal/secret"
)

const (
	// maxRead is how much of a text or of data is decoded and masked. It is several times what a note keeps.
	maxRead = 256 << 10
	// cutMargin is longer than any start of a credential that is too short to be recognised.
	cutMargin = 1024
	maxDepth  = 64
)

// secretField names a field whose value is a credential whatever it looks like.
var secretField = regexp.MustCompile(
	`(?i)(token|secret|password|passwd|authorization|api[_-]?key|private[_-]?key)$`)

// clean makes a text fit to store and to show: valid, with credentials masked, and cut at about maxRead.
func clean(text []byte) string {
	if text = bytes.TrimSpace(text); len(text) > maxRead {
		return cleanStart(text[:maxRead])
	}
	valid := strings.ReplaceAll(strings.ToValidUTF8(string(text), "\ufffd"), "\x00", "")
	return secret.Mask(trim(strings.ReplaceAll(valid, "\r\n", "\n")))
}

// cleanStart is clean for a text that was cut. It drops the end, which may be the start of a credential.
func cleanStart(start []byte) string {
	text := clean(start)
	end := max(0, len(text)-cutMargin)
	if mask := strings.LastIndex(text, secret.Masked); mask >= 0 {
		end = max(end, mask+len(secret.Masked))
	}
	return strings.ToValidUTF8(text[:end], "") + "…"
}

// cleanData decodes the first maxRead bytes of JSON. It masks after decoding, so no escape can hide a credential.
func cleanData(j rawJSON) any { return cleanValue(j[:min(len(j), maxRead)], maxDepth) }

func cleanValue(j rawJSON, depth int) any {
	switch {
	case j.is('"'):
		return j.text()
	case !j.is('{') && !j.is('['):
		return json.RawMessage(j)
	case depth == 0:
		return "…"
	case j.is('['):
		list := []any{}
		for _, item := range j.items() {
			list = append(list, cleanValue(item, depth-1))
		}
		return list
	}
	fields := map[string]any{}
	for name, item := range j.items() {
		setField(fields, name.text(), cleanValue(item, depth-1))
	}
	return fields
}

// setField sets a field, and masks its text if its name is that of a credential.
func setField(fields map[string]any, name string, value any) {
	if text, _ := value.(string); text != "" && isSecretField(name) {
		value = secret.Masked
	}
	fields[name] = value
}

func isSecretField(name string) bool {
	return secretField.MatchString(name[max(0, len(name)-len("authorization")):]) // Only its end can match.
}
