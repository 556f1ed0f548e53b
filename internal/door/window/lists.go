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
	itemsAPage  = 100
	mostChoices = 150 // in each group of a menu
)

// leaf is one page of a long list.
type leaf[T any] struct {
	Items []T
	// Long is whether the whole list needs more than a page.
	Long bool
	// Previous and Next are addresses, or "" at an end.
	Previous, Next string
}

// turn gives the page of a list that the address names in param, of the items that its "find" narrows it to.
func turn[T any](v *visit, param string, items []T, name func(T) string) leaf[T] {
	l := leaf[T]{Long: len(items) > itemsAPage}
	if find := strings.ToLower(strings.TrimLeft(v.Query("find"), "#@")); find != "" {
		items = slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !strings.Contains(name(item), find) })
	}
	from, _ := strconv.Atoi(v.Query(param))
	if from < 0 || from >= len(items) {
		from = 0
	}
	l.Items = items[from:min(from+itemsAPage, len(items))]
	if from > 0 {
		l.Previous = v.With(param, strconv.Itoa(max(0, from-itemsAPage)))
	}
	if from+itemsAPage < len(items) {
		l.Next = v.With(param, strconv.Itoa(from+itemsAPage))
	}
	return l
}

// PageOfPlaces pages a list of channels or threads.
func (v *visit) PageOfPlaces(param string, places []place) leaf[place] {
	return turn(v, param, places, func(p place) string { return p.Name })
}

// PageOfActors pages a list of people or agents.
func (v *visit) PageOfActors(param string, actors []wire.Actor) leaf[wire.Actor] {
	return turn(v, param, actors, func(a wire.Actor) string { return a.Handle })
}

// choice is an option of a menu. An address may name it by its id or by its name.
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

// offer keeps the first of each group, and whichever the address names. It leaves out the groups that are empty.
func offer(named string, groups ...choices) (menu []choices) {
	found := named == ""
	for _, group := range groups {
		var kept []choice
		for i, c := range group.Choices {
			c.Selected = !found && (strings.TrimLeft(named, "#@") == c.ID || strings.EqualFold(named, c.Name))
			if found = found || c.Selected; c.Selected || i < mostChoices {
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

// placeChoices puts those last spoken in first.
func placeChoices(group string, places []place) choices {
	all := choices{Label: group}
	newestFirst := func(a, b place) int { return cmp.Compare(b.LastSeq, a.LastSeq) }
	for _, p := range slices.SortedStableFunc(slices.Values(places), newestFirst) {
		all.Choices = append(all.Choices, choice{ID: p.ID, Name: label(p.Name), Label: label(p.Name)})
	}
	return all
}

// actorChoices puts those last seen first.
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
func (v *visit) ChannelMenu() []choices { return offer("", placeChoices("Channels", v.Channels)) }

// ActorMenu offers everyone on the board.
func (v *visit) ActorMenu() []choices {
	return offer("", actorChoices("People", v.People, ""), actorChoices("Agents", v.Agents, ""))
}
