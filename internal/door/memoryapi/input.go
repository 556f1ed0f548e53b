package memoryapi

import (
	"fmt"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"aboard/internal/door"
	"aboard/internal/fault"
	"aboard/internal/wire"
)

const maxPageSize = 200

// params reads a query string, and keeps the first error in err.
type params struct {
	values url.Values
	err    error
}

func paramsOf(r *http.Request) *params {
	values, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		err = invalid("value_error", "The query string is not URL-encoded.", "query")
	}
	return &params{values, err}
}

func (p *params) fail(kind, name, message string) {
	if p.err == nil {
		p.err = invalid(kind, name+" "+message, "query", name)
	}
}

func (p *params) number(name string, otherwise, least, most int64) int64 {
	if !p.values.Has(name) {
		return otherwise
	}
	n, err := strconv.ParseInt(strings.TrimSpace(p.values.Get(name)), 10, 64)
	switch {
	case err != nil:
		p.fail("int_parsing", name, "must be a whole number.")
	case n < least:
		p.fail("greater_than_equal", name, fmt.Sprintf("must be at least %d.", least))
	case n > most:
		p.fail("less_than_equal", name, fmt.Sprintf("must be at most %d.", most))
	}
	return n
}

func (p *params) page() (limit int, offset int64) {
	return int(p.number("limit", maxPageSize, 1, maxPageSize)), p.number("offset", 0, 0, math.MaxInt64-maxPageSize)
}

func (p *params) chat() *bool {
	if !p.values.Has("is_chat") {
		return nil
	}
	switch strings.ToLower(strings.TrimSpace(p.values.Get("is_chat"))) {
	case "true", "t", "1", "yes", "y", "on":
		return new(true)
	case "false", "f", "0", "no", "n", "off":
		return new(false)
	}
	p.fail("bool_parsing", "is_chat", "must be true or false.")
	return nil
}

// readEntry decodes a body field by field, since clients match on which field was wrong and how.
func readEntry(w http.ResponseWriter, r *http.Request) (entry wire.NewEntry, err error) {
	data, err := door.ReadBody(w, r, door.MaxBody)
	if err != nil {
		return entry, err
	}
	var fields map[string]any
	if err := door.DecodeLoose(data, &fields); err != nil {
		return entry, invalid("json_invalid", fault.From(err).Detail, "body", 0)
	}

	content, given := fields["content"]
	text, ok := content.(string)
	switch {
	case !given:
		return entry, invalid("missing", "content is required.", "body", "content")
	case !ok:
		return entry, invalid("string_type", "content must be a string.", "body", "content")
	case strings.TrimSpace(text) == "":
		return entry, invalid("string_too_short",
			"content must have at least 1 character that is not white space.", "body", "content")
	}
	entry.Content = text
	if source, ok := fields["source"].(string); ok {
		entry.Source = &source
	} else if fields["source"] != nil {
		return entry, invalid("string_type", "source must be a string.", "body", "source")
	}
	entry.AllowSecret, ok = fields["allow_secret"].(bool)
	if !ok && fields["allow_secret"] != nil {
		return entry, invalid("bool_type", "allow_secret must be true or false.", "body", "allow_secret")
	}
	entry.Tags, err = readTags(fields["tags"])
	return entry, err
}

func readTags(value any) ([]string, error) {
	items, ok := value.([]any)
	if value == nil {
		return nil, nil
	}
	if !ok {
		return nil, invalid("list_type", "tags must be a list of strings.", "body", "tags")
	}
	tags := make([]string, len(items))
	for i, item := range items {
		tags[i], ok = item.(string)
		if !ok {
			return nil, invalid("string_type", "Each tag must be a string.", "body", "tags", i)
		}
	}
	return tags, nil
}
