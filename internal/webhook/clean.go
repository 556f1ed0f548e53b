package webhook

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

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

// cleanScalar returns a string, a number or a boolean as a clean text, and anything else as "".
func cleanScalar(value gjson.Result) string {
	text := value.Raw
	switch value.Type {
	case gjson.Null, gjson.JSON:
		return ""
	case gjson.String:
		text = value.Str
	default:
	}
	if len(text) > maxRead {
		return cleanStart([]byte(text[:maxRead]))
	}
	return clean([]byte(text))
}

// cleanData decodes the first maxRead bytes of an object or a list.
// It masks after decoding, so no escape can hide a credential.
func cleanData(data string) any {
	cut := min(len(data), maxRead)
	// gjson skips a string with no end, so one that was cut is given one. The space is for a cut after a backslash.
	return cleanValue(gjson.Parse(data[:cut]+` "`), cut, maxDepth)
}

// cleanValue returns nil for a number, a boolean or a null that reaches the cut, since it may not be whole.
func cleanValue(value gjson.Result, cut, depth int) any {
	switch end := value.Index + len(value.Raw); {
	case value.Type == gjson.String && end > cut:
		return cleanStart([]byte(value.Str))
	case value.Type == gjson.String:
		return clean([]byte(value.Str))
	case value.Type != gjson.JSON && end >= cut:
		return nil
	case value.Type != gjson.JSON:
		return json.RawMessage(value.Raw)
	case depth == 0:
		return "…"
	case value.IsArray():
		list := []any{}
		for item := range value.Values() {
			if cleaned := cleanValue(item, cut, depth-1); cleaned != nil {
				list = append(list, cleaned)
			}
		}
		return list
	}
	fields := map[string]any{}
	for name, item := range value.All() {
		if cleaned := cleanValue(item, cut, depth-1); cleaned != nil {
			setField(fields, cleanScalar(name), cleaned)
		}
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
