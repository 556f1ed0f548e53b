package mcp

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"aboard/internal/input"
	"aboard/internal/wire"
)

// A directory goes into a model's context, so it is far shorter than that of the REST API.
const (
	maxListed = 50 // channels, threads and actors, each
	// maxHands is how many of an actor's hands are listed, unless it was asked for by its handle.
	maxHands = 10
)

// directoryArgs are unlisted, since only a directory that was cut needs them, and its hint names them.
type directoryArgs struct {
	Find   string `json:"find,omitempty" unlisted:"true"`
	Offset int    `json:"offset,omitempty" unlisted:"true"`
}

type directoryResult struct {
	Channels []compactChannel `json:"channels,omitempty"`
	Threads  []compactChannel `json:"threads,omitempty"`
	Actors   []compactActor   `json:"actors,omitempty"`
	// More counts what was left out, by the name of its list.
	More map[string]int `json:"more,omitempty"`
	Hint string         `json:"hint,omitempty"`
	tail
}

func (t crew) directory(c *call, args directoryArgs) (any, error) {
	if err := c.reserve(input.DefaultPage); err != nil {
		return nil, err
	}
	var more map[string]int
	args.Offset = max(args.Offset, 0)
	part, err := t.services.Directory.Part(c.ctx, c.Caller, func(d *wire.Directory) { more = args.narrow(d) })
	if err != nil {
		return nil, err
	}
	result := directoryResult{
		Channels: mapSlice(part.Channels, channelOf), Threads: mapSlice(part.Threads, channelOf),
		Actors: mapSlice(part.Actors, actorOf), More: more, tail: tailOf(part),
	}
	if len(more) > 0 {
		result.Hint = fmt.Sprintf(`For the rest, call again with "offset": %d, or with "find": part of a name. `+
			`A whole handle lists all its hands.`, args.Offset+maxListed)
	}
	return result, nil
}

// narrow cuts a directory down to the page that was asked for, and counts what follows that.
func (args directoryArgs) narrow(d *wire.Directory) (more map[string]int) {
	find, more := strings.ToLower(strings.Trim(args.Find, "#@ ")), map[string]int{}
	cutChannels := func(name string, channels []wire.Channel) []wire.Channel {
		channels = slices.DeleteFunc(channels, func(c wire.Channel) bool { return !strings.Contains(c.Name, find) })
		return cut(more, name, channels, args.Offset, maxListed, compareChannels)
	}
	d.Channels, d.Threads = cutChannels("channels", d.Channels), cutChannels("threads", d.Threads)

	d.Actors = slices.DeleteFunc(d.Actors, func(a wire.Actor) bool { return !strings.Contains(a.Handle, find) })
	d.Actors = cut(more, "actors", d.Actors, args.Offset, maxListed, compareActors)
	for i, a := range d.Actors {
		if a.Handle != find {
			d.Actors[i].Hands = cut(more, "hands", a.Hands, 0, maxHands, compareHands)
		}
	}
	return more
}

// cut returns a page of a list, and counts what follows it in more. It sorts only a list that does not fit.
func cut[T any](more map[string]int, name string, list []T, offset, size int, compare func(a, b T) int) []T {
	if len(list) > size {
		slices.SortStableFunc(list, compare)
	}
	list = list[min(offset, len(list)):]
	if len(list) > size {
		more[name] += len(list) - size
	}
	return list[:min(size, len(list))]
}

func compareChannels(a, b wire.Channel) int {
	return cmp.Or(
		cmp.Compare(b.Waiting, a.Waiting), trueFirst(a.Following, b.Following), cmp.Compare(b.LastSeq, a.LastSeq))
}

func compareActors(a, b wire.Actor) int {
	working := func(actor wire.Actor) bool {
		return slices.ContainsFunc(actor.Hands, func(h wire.Hand) bool { return h.Status != nil })
	}
	return cmp.Or(trueFirst(working(a), working(b)), trueFirst(a.Role != "", b.Role != ""),
		trueFirst(a.Lead, b.Lead), trueFirst(a.Live, b.Live))
}

func compareHands(a, b wire.Hand) int {
	return cmp.Or(trueFirst(a.Status != nil, b.Status != nil), trueFirst(a.Live, b.Live))
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}
