package rules

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"aboard/internal/boardtest"
	"aboard/internal/server"
	"aboard/internal/wire"
)

type (
	M        = boardtest.M
	Board    = boardtest.Board
	Caller   = boardtest.Caller
	Response = boardtest.Response
)

// unknownID is a well-formed id that names nothing.
const unknownID = "7f3c1a52-9d04-4e6b-8a17-c2b5e0d94f68"

func start(t *testing.T, options ...func(*server.Config)) *Board {
	t.Helper()
	t.Parallel()
	return boardtest.Start(t, options...)
}

func as[V any](r *Response) V { return boardtest.As[V](r) }

// hand creates a hand and makes its first call, so that it has had its map and has no news.
func hand(c *Caller, key string) *Caller {
	h := c.Hand(key)
	h.Whoami()
	return h
}

// twoHands returns two hands of a new agent.
func twoHands(b *Board, handle string) (one, two *Caller) {
	agent := b.Agent(handle)
	return hand(agent, "one"), hand(agent, "two")
}

// say posts and returns the message's seq.
func say(c *Caller, channel, body string) int64 { return c.Post(channel, body).Message.Seq }

// handTag is the tag for one hand.
func handTag(h *Caller) string { return "@" + h.Handle + ":" + h.Name() }

func archive(b *Board, channel string) wire.Channel {
	return as[wire.OneChannel](b.Owner.Do("POST /v1/channels/"+channel+"/archive", M{})).Channel
}

func makeLead(b *Board, handle string, lead bool) wire.Actor {
	return as[wire.OneActor](b.Owner.Do("PATCH /v1/agents/"+handle, M{"lead": lead})).Actor
}

func retire(b *Board, handle string) wire.Actor {
	return as[wire.OneActor](b.Owner.Do("DELETE /v1/agents/"+handle, nil)).Actor
}

func rejoin(b *Board, handle string) *Caller {
	c, _ := b.Enter(wire.Join{Handle: handle, Rejoin: true})
	return c
}

func equal[V any](t boardtest.T, what string, got, want V) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

// equalList requires exactly these items, in this order. With none it requires an empty list.
func equalList[V any](t boardtest.T, what string, got []V, want ...V) {
	t.Helper()
	equal(t, what, got, want)
}

// equalSet requires exactly these names, in any order.
func equalSet(t boardtest.T, what string, got []string, want ...string) {
	t.Helper()
	equal(t, what, slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)))
}

func assert(t boardtest.T, holds bool, format string, args ...any) {
	t.Helper()
	if !holds {
		t.Fatalf(format, args...)
	}
}

func contains(t boardtest.T, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		assert(t, strings.Contains(text, part), "%s lacks %q: %s", what, part, text)
	}
}

func omits(t boardtest.T, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		assert(t, !strings.Contains(text, part), "%s gives away %q: %s", what, part, text)
	}
}

func text(v any) string {
	if r, ok := v.(*Response); ok {
		return string(r.Body)
	}
	encoded, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(encoded)
}

func collect[V, F any](items []V, field func(V) F) []F {
	fields := make([]F, len(items))
	for i, item := range items {
		fields[i] = field(item)
	}
	return fields
}

func words(items []wire.Word) []int64 {
	return collect(items, func(w wire.Word) int64 { return w.Seq })
}

func previews(items []wire.Preview) []int64 {
	return collect(items, func(p wire.Preview) int64 { return p.Seq })
}

func seqs(items []wire.Message) []int64 {
	return collect(items, func(m wire.Message) int64 { return m.Seq })
}

func names(items []wire.Channel) []string {
	return collect(items, func(c wire.Channel) string { return c.Name })
}

func handNames(a wire.Actor) []string {
	return collect(a.Hands, func(h wire.Hand) string { return h.Name })
}

func addressed(p wire.Posted) []string {
	return collect(p.Addressed, func(a wire.Addressee) string { return a.Handle })
}

func warnings(a wire.Tail) []string {
	return collect(a.Warnings, func(w wire.Warning) string { return w.Code })
}

// created returns the seqs of the message.created events.
func created(events []boardtest.Event) []int64 {
	var found []int64
	for _, e := range events {
		if e.Name == wire.EventMessageCreated {
			found = append(found, e.Message.Seq)
		}
	}
	return found
}

func eventsNamed(events []boardtest.Event, name string) []boardtest.Event {
	return slices.DeleteFunc(slices.Clone(events), func(e boardtest.Event) bool { return e.Name != name })
}

func sayMany(c *Caller, channel, format string, n int) []int64 {
	said := make([]int64, n)
	for i := range said {
		said[i] = say(c, channel, fmt.Sprintf(format, i))
	}
	return said
}

// snapshot returns all that the owner can see of a board, except presence.
func snapshot(b *Board) string {
	actors := as[wire.Actors](b.Owner.Quiet().Get("/v1/actors")).Actors
	for i := range actors {
		actors[i].LastSeenAt, actors[i].Live = nil, false
		actors[i].Hands = slices.DeleteFunc(actors[i].Hands, func(h wire.Hand) bool { return h.Status == nil })
	}
	channels := as[wire.Channels](b.Owner.Quiet().Get("/v1/channels?archived=true"))
	seen := []string{
		text(actors), text(channels), text(b.Owner.Get("/v1/audit").OK()), text(b.Owner.Get("/v1/flags").OK()),
	}
	for _, c := range slices.Concat(channels.Channels, channels.Threads, channels.CrewThreads) {
		seen = append(seen, text(b.Owner.Quiet().Read(c.ID).Messages))
	}
	return strings.Join(seen, "\n")
}

// unchanged requires that the function does not change the board's snapshot.
func unchanged(t boardtest.T, b *Board, between func()) {
	t.Helper()
	before := snapshot(b)
	between()
	equal(t, "the board", snapshot(b), before)
}

// call is one request in a table-driven test.
type call struct {
	route string
	body  any
}
