package webhook

import (
	"bytes"
	"maps"
	"mime"
	"mime/multipart"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"aboard/internal/secret"
)

const formType = "application/x-www-form-urlencoded"

var (
	// curl labels every body as a form, so a body is parsed as one only if it starts like one.
	formStart  = regexp.MustCompile(`^[\w.%\[\]-]{1,256}=`)
	fieldStart = regexp.MustCompile(`(?:^|&)([\w.%\[\]-]+)=`)
)

// parseForm returns a form's fields. If the body is no form, it returns the body as text.
func parseForm(contentType string, body []byte) (url.Values, []byte) {
	switch media, params, _ := mime.ParseMediaType(contentType); {
	case media == formType && formStart.Match(body):
		if text := string(body); !looksTyped(text) {
			if values, err := url.ParseQuery(text); err == nil {
				return values, nil
			}
		}
		return parseTyped(clean(body))
	case media == "multipart/form-data":
		// With room for the whole body, no part goes to a temporary file.
		form, err := multipart.NewReader(bytes.NewReader(body), params["boundary"]).ReadForm(int64(len(body)))
		if err == nil && len(form.File) == 0 {
			return form.Value, nil
		}
	}
	return nil, body
}

// looksTyped reports whether a text has what no encoder of forms leaves as it is, or a value that ends as "c++" does.
func looksTyped(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' }) ||
		strings.ContainsAny(text, "\"<>\\^`{|}") ||
		!strings.Contains(text, "%") && (strings.HasSuffix(text, "++") || strings.Contains(text, "++&"))
}

// parseTyped reads what someone gave to curl -d without encoding it, in which + and % stand for themselves.
// It is a form if it has a field for the summary. Otherwise it is text, with its secret fields masked.
func parseTyped(text string) (url.Values, []byte) {
	values := url.Values{}
	var masked []byte
	starts := fieldStart.FindAllStringSubmatchIndex(text, -1)
	if len(starts) == 0 || starts[0][0] > 0 { // Its first name was a credential.
		return nil, []byte(text)
	}
	for i, at := range starts {
		name, value := text[at[2]:at[3]], text[at[1]:]
		if i+1 < len(starts) {
			value = text[at[1]:starts[i+1][0]]
		}
		decoded, err := url.QueryUnescape(value)
		if err != nil || looksTyped(value) {
			decoded = value
		}
		values.Add(name, decoded)
		plainName, _ := url.QueryUnescape(name)
		if _, hidden := secret.Detect(decoded); hidden && decoded != value || value != "" && isSecretField(plainName) {
			value = secret.Masked
		}
		masked = append(masked, text[at[0]:at[1]]+value...)
	}
	if values.Has("payload") || slices.ContainsFunc(summaryFields, values.Has) {
		return values, nil
	}
	return nil, masked
}

// cleanForm returns a form's fields: those for the summary, and about maxRead bytes of the others.
func cleanForm(values url.Values) map[string]any {
	fields, read := map[string]any{}, 0
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if read < maxRead || slices.Contains(summaryFields, name) {
			value := strings.Join(values[name], "\n")
			setField(fields, clean([]byte(name)), clean([]byte(value)))
			read += len(name) + len(value)
		}
	}
	return fields
}
