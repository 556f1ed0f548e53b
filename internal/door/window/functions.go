package window

import (
	"cmp"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"html"
	"html/template"
	"regexp"
	"strings"
	"time"

	"aboard/internal/markup"
	"aboard/internal/wire"
)

// hues is how many avatar colours the style sheet has.
const hues = 10

func functions(a *assets) template.FuncMap {
	return template.FuncMap{
		"asset":    a.path,
		"assets":   a.under,
		"version":  func() string { return a.version },
		"icon":     icon,
		"when":     when,
		"hue":      func(handle string) uint32 { return crc32.ChecksumIEEE([]byte(handle)) % hues },
		"initials": initials,
		"label":    label,
		"count":    count,
		"size":     fileSize,
		"sessions": sessions,
		"doing":    doing,
		"short":    shortID,
		"first":    func(n int, actors []wire.Actor) []wire.Actor { return actors[:min(n, len(actors))] },
		"preview":  func(text string, n int) string { return markup.Preview(plain(text), n) },
		"cited":    cited,
		"prose":    func(text string) template.HTML { return markup.Render(text, nil) },
		"object":   object,
		"json":     toJSON,
		"join":     strings.Join,
	}
}

func icon(name string) template.HTML {
	svg := `<svg class="icon" aria-hidden="true"><use href="#i-` + template.HTMLEscapeString(name) + `"/></svg>`
	return template.HTML(svg) //nolint:gosec // The name is escaped.
}

// when renders a time for the script to localise. The style is "clock", "stamp", "ago" or "ahead".
func when(style string, t time.Time) template.HTML {
	t = t.UTC()
	element := fmt.Sprintf(`<time data-as="%s" datetime="%s">%s</time>`,
		template.HTMLEscapeString(style), t.Format(time.RFC3339), t.Format("2 Jan 15:04 UTC"))
	return template.HTML(element) //nolint:gosec // The style is escaped.
}

// initials returns an avatar's letters, which differ for claude-api, claude-web and codex-api.
func initials(handle string) string {
	if last := strings.LastIndexByte(handle, '-'); last > 0 {
		return handle[:min(2, last)] + handle[last+1:last+2]
	}
	return handle[:min(1, len(handle))]
}

// label is a channel's name as people write it.
func label(channel string) string {
	if strings.HasPrefix(channel, "@") {
		return strings.ReplaceAll(channel, "+", " + ")
	}
	return "#" + channel
}

var (
	blockEnd = regexp.MustCompile(`<br>|</(p|pre|li|h[1-6]|t[dh])>`)
	fence    = regexp.MustCompile("(```+|~~~+)\\w*")
	htmlTag  = regexp.MustCompile(`<[^>]*>`)
)

// plain returns a markdown text as plain text, on one line.
func plain(markdown string) string {
	rendered := blockEnd.ReplaceAllString(string(markup.Render(markdown, nil)), " ")
	return strings.Join(strings.Fields(html.UnescapeString(htmlTag.ReplaceAllString(rendered, ""))), " ")
}

// cited strips the markdown from a preview, in which a code fence is no longer on its own line and may be unclosed.
func cited(preview string) string { return cmp.Or(plain(fence.ReplaceAllString(preview, "")), preview) }

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// shortID is the end of an id, which is enough to tell a board's few hooks or tokens apart.
func shortID(id string) string { return id[max(0, len(id)-6):] }

// object makes a map from alternating names and values.
func object(pairs ...any) map[string]any {
	fields := map[string]any{}
	for i := 0; i+1 < len(pairs); i += 2 {
		fields[fmt.Sprint(pairs[i])] = pairs[i+1]
	}
	return fields
}

func toJSON(v any) (string, error) {
	text, err := json.Marshal(v)
	return string(text), err
}
