package window

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"aboard/internal/wire"
)

// These keep a page small on a board of any size.
const (
	itemsPerPage = 100
	maxChoices   = 150 // in each group of a menu
)

// listPage is one page of a long list.
type listPage[T any] struct {
	Items []T
	// Long is whether the whole list needs more than a page.
	Long bool
	// Previous and Next are URLs, or "" at an end.
	Previous, Next string
}

// paginate filters items by the "find" query parameter, and returns the page at the offset in param.
func paginate[T any](v *pageContext, param string, items []T, name func(T) string) listPage[T] {
	l := listPage[T]{Long: len(items) > itemsPerPage}
	if find := strings.ToLower(strings.TrimLeft(v.Query("find"), "#@")); find != "" {
		items = slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !strings.Contains(name(item), find) })
	}
	from, _ := strconv.Atoi(v.Query(param))
	if from < 0 || from >= len(items) {
		from = 0
	}
	l.Items = items[from:min(from+itemsPerPage, len(items))]
	if from > 0 {
		l.Previous = v.With(param, strconv.Itoa(max(0, from-itemsPerPage)))
	}
	if from+itemsPerPage < len(items) {
		l.Next = v.With(param, strconv.Itoa(from+itemsPerPage))
	}
	return l
}

// PageOfChannels pages a list of channels or threads.
func (v *pageContext) PageOfChannels(param string, items []channelItem) listPage[channelItem] {
	return paginate(v, param, items, func(p channelItem) string { return p.Name })
}

// PageOfActors pages a list of people or agents.
func (v *pageContext) PageOfActors(param string, actors []wire.Actor) listPage[wire.Actor] {
	return paginate(v, param, actors, func(a wire.Actor) string { return a.Handle })
}

// choice is an option of a menu. A URL may select it by its id or by its name.
type choice struct {
	ID, Name, Label string
	Selected        bool
}

// Actor reports whether the choice is a person, an agent or a shelf, and not a channel.
func (c choice) Actor() bool {
	return strings.HasPrefix(c.Name, "@") && !strings.HasPrefix(c.Label, "@")
}

// choices is a group of options.
type choices struct {
	Label   string
	Choices []choice
}

// buildMenu keeps the first maxChoices options of each group, plus the selected one. It omits empty groups.
func buildMenu(named string, groups ...choices) (menu []choices) {
	found := named == ""
	for _, group := range groups {
		var kept []choice
		for i, c := range group.Choices {
			c.Selected = !found && (strings.TrimLeft(named, "#@") == c.ID || strings.EqualFold(named, c.Name))
			found = found || c.Selected
			if c.Selected || i < maxChoices {
				kept = append(kept, c)
			}
		}
		slices.SortStableFunc(kept, func(a, b choice) int { return cmp.Compare(a.Label, b.Label) })
		if kept != nil {
			menu = append(menu, choices{group.Label, kept})
		}
	}
	return menu
}

// channelChoices lists channels, the most recently posted in first.
func channelChoices(group string, items []channelItem) choices {
	all := choices{Label: group}
	newestFirst := func(a, b channelItem) int { return cmp.Compare(b.LastSeq, a.LastSeq) }
	for _, p := range slices.SortedStableFunc(slices.Values(items), newestFirst) {
		all.Choices = append(all.Choices, choice{ID: p.ID, Name: label(p.Name), Label: label(p.Name)})
	}
	return all
}

// actorChoices lists actors, the most recently seen first.
func actorChoices(group string, actors []wire.Actor, suffix string) choices {
	seen := func(a wire.Actor) int64 {
		if a.LastSeenAt == nil {
			return 0
		}
		return a.LastSeenAt.Unix()
	}
	all := choices{Label: group}
	newestFirst := func(a, b wire.Actor) int { return cmp.Compare(seen(b), seen(a)) }
	for _, a := range slices.SortedStableFunc(slices.Values(actors), newestFirst) {
		all.Choices = append(all.Choices, choice{ID: a.ID, Name: "@" + a.Handle, Label: a.Handle + suffix})
	}
	return all
}

// ChannelMenu offers every channel in use.
func (v *pageContext) ChannelMenu() []choices {
	return buildMenu("", channelChoices("Channels", v.Channels))
}

// ActorMenu offers everyone on the board.
func (v *pageContext) ActorMenu() []choices {
	return buildMenu("", actorChoices("People", v.People, ""), actorChoices("Agents", v.Agents, ""))
}
