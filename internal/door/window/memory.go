package window

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"aboard/internal/search"
	"aboard/internal/wire"
)

const (
	resultsPerPage = 30
	maxVersions    = 30
	// An excerpt has about this many bytes, and starts this far before its first match.
	excerptLength = 320
	excerptLead   = 80
)

func memoryPages() []page {
	return []page{
		{path: "/memory", title: "Memory", template: "memory", load: loadMemory, long: true},
		{path: "/memory/new", title: "New page", template: "memory-new"},
		{path: "/memory/{id}", template: "memory-page", load: loadMemoryPage},
		{path: "/memory/{id}/edit", template: "memory-edit", load: loadMemoryPage},
		{path: "/search", title: "Search", template: "search", load: loadSearch},
	}
}

// results is one page of what a search found, and the menus that narrow it.
type results struct {
	Memories []wire.Memory
	// Similar are the facts that the one which was just saved may replace.
	Similar []wire.Memory
	Rows    []row
	// Next is the address of the following page, if there is one.
	Next     string
	In, From []choices
}

func (v *pageContext) offset() int {
	offset, _ := strconv.Atoi(v.Query("offset"))
	return offset
}

func (v *pageContext) next(more bool) string {
	if !more {
		return ""
	}
	return v.With("offset", strconv.Itoa(v.offset()+resultsPerPage))
}

// loadMemory reads the "in" parameter as "board", "shelf" for every shelf, a shelf as "@handle" or "@id", or else a
// channel.
func loadMemory(ctx context.Context, v *pageContext) (any, error) {
	query := wire.RecallQuery{Q: v.Query("q"), Kind: v.Query("kind"), Limit: new(resultsPerPage), Offset: v.offset()}
	in := v.Query("in")
	switch {
	case in == "" || in == wire.ScopeBoard || in == wire.ScopeShelf:
		query.Scope, in = in, ""
	case strings.HasPrefix(in, "@"):
		query.Shelf = in
	default:
		query.Channel, in = in, "#"+strings.TrimPrefix(in, "#")
	}
	found, err := v.services.Memory.Recall(ctx, v.caller, query)
	if err != nil {
		return nil, err
	}
	archived, retired, err := v.archivedAndRetired(ctx)
	if err != nil {
		return nil, err
	}
	retired = slices.DeleteFunc(retired, func(a wire.Actor) bool { return a.Kind != "agent" })
	r := results{Memories: found.Memories, Next: v.next(found.More), In: buildMenu(in,
		channelChoices("Channels", v.regularChannels()), shelves("Shelves", v.Agents),
		channelChoices("Archived channels", archived), shelves("Shelves of retired agents", retired),
	)}
	if query.Q != "" {
		r.Rows, _, err = v.search(ctx, wire.SearchQuery{Q: query.Q, Channel: query.Channel, Limit: new(10)})
	} else if id := v.Query("saved"); id != "" {
		r.Similar, err = v.similarTo(ctx, id)
	}
	return r, err
}

func (v *pageContext) similarTo(ctx context.Context, id string) ([]wire.Memory, error) {
	saved, err := v.services.Memory.Get(ctx, v.caller, id)
	if err != nil || saved.Memory.Kind != wire.KindFact {
		return nil, err
	}
	return v.services.Memory.Similar(ctx, v.caller, saved.Memory.Text)
}

// archivedAndRetired returns the archived channels and the retired actors, which can still be searched.
func (v *pageContext) archivedAndRetired(ctx context.Context) ([]channelItem, []wire.Actor, error) {
	archived, err := v.archived(ctx)
	if err != nil {
		return nil, nil, err
	}
	gone, err := v.services.Directory.Retired(ctx, v.caller)
	if err != nil {
		return nil, nil, err
	}
	return archived, gone.Actors, nil
}

func (v *pageContext) regularChannels() []channelItem {
	return slices.DeleteFunc(slices.Clone(v.Channels), func(p channelItem) bool { return p.Kind != regular })
}

func shelves(group string, agents []wire.Actor) choices {
	return actorChoices(group, agents, "'s shelf")
}

// KeepMenu offers the places that take new memories.
func (v *pageContext) KeepMenu() []choices {
	return buildMenu(v.Query("in"), channelChoices("Channels", v.regularChannels()), shelves("Shelves", v.Agents))
}

func loadSearch(ctx context.Context, v *pageContext) (any, error) {
	archived, retired, err := v.archivedAndRetired(ctx)
	if err != nil {
		return nil, err
	}
	in, from := v.Query("in"), v.Query("from")
	r := results{
		In: buildMenu(withPrefix("#", in),
			channelChoices("Channels", v.Channels), channelChoices("Threads", v.AllThreads(false)),
			channelChoices("Archived channels", archived), channelChoices("Ended threads", v.AllThreads(true))),
		From: buildMenu(withPrefix("@", from),
			actorChoices("People", v.People, ""), actorChoices("Agents", v.Agents, ""),
			actorChoices("Those who have left", retired, "")),
	}
	if v.Query("q") == "" {
		return r, nil
	}
	var more bool
	r.Rows, more, err = v.search(ctx,
		wire.SearchQuery{Q: v.Query("q"), Channel: in, From: from, Limit: new(resultsPerPage), Offset: v.offset()})
	r.Next = v.next(more)
	return r, err
}

// withPrefix prefixes a name with # or @, unless it has one.
func withPrefix(mark, name string) string {
	if name == "" || name[0] == '#' || name[0] == '@' {
		return name
	}
	return mark + name
}

func (v *pageContext) search(ctx context.Context, query wire.SearchQuery) (rows []row, more bool, err error) {
	found, err := v.services.Search.Search(ctx, v.caller, query)
	if err != nil {
		return nil, false, err
	}
	rows = v.rows(found.Messages)
	return rows, found.More, addClosings(ctx, v.services.Inbox, v.caller, rows)
}

func loadMemoryPage(ctx context.Context, v *pageContext) (any, error) {
	found, err := v.services.Memory.Get(ctx, v.caller, v.request.PathValue("id"))
	if err != nil {
		return nil, err
	}
	memory := found.Memory
	v.Title = memory.Title
	if v.Title == "" {
		v.Title = "A " + memory.Kind
	}
	var earlier []wire.Version
	if memory.Kind != wire.KindNote {
		history, err := v.services.Memory.Versions(ctx, v.caller, memory.ID, 0, new(1+maxVersions))
		if err != nil {
			return nil, err
		}
		earlier = history.Versions
		if memory.ForgottenAt == nil {
			earlier = earlier[min(1, len(earlier)):]
		}
	}
	return object("Memory", memory, "Earlier", earlier), nil
}

// span is a stretch of text that the page's query either matched or did not.
type span struct {
	Text  string
	Match bool
}

// Marked gives a short text whole, split at the query's matches.
func (v *pageContext) Marked(text string) []span {
	return spans(text, search.Matches(v.Query("q"), text), 0, len(text))
}

// Excerpt gives the part of a markdown text around its first match.
func (v *pageContext) Excerpt(markdown string) []span {
	text := plain(markdown)
	matches := search.Matches(v.Query("q"), text)
	start := 0
	if len(matches) > 0 && matches[0][1] > excerptLength {
		start = runeStart(text, matches[0][0]-excerptLead)
	}
	return spans(text, matches, start, runeStart(text, start+excerptLength))
}

func runeStart(text string, at int) int {
	at = min(max(at, 0), len(text))
	for at < len(text) && !utf8.RuneStart(text[at]) {
		at++
	}
	return at
}

func spans(text string, matches [][2]int, start, end int) []span {
	var out []span
	if start > 0 {
		out = append(out, span{Text: "…"})
	}
	for _, match := range matches {
		if from, to := max(match[0], start), min(match[1], end); from < to {
			out = append(out, span{Text: text[start:from]}, span{Text: text[from:to], Match: true})
			start = to
		}
	}
	out = append(out, span{Text: text[start:end]})
	if end < len(text) {
		out = append(out, span{Text: "…"})
	}
	return out
}
