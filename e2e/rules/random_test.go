package rules

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"aboard/internal/wire"
)

var seeds = flag.Uint64("seeds", 3, "how many seeds each random test plays")

// eachSeed plays a test once a seed, on a board of its own. A seed always plays the same.
func eachSeed(t *testing.T, play func(*testing.T, *Board, *rand.Rand)) {
	t.Helper()
	t.Parallel()
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) { play(t, start(t), rand.New(rand.NewPCG(seed, 0))) })
	}
}

func pick[V any](r *rand.Rand, from []V) V { return from[r.IntN(len(from))] }

func TestWhatEachHandIsToldAgreesWithTheModel(t *testing.T) {
	eachSeed(t, func(t *testing.T, b *Board, r *rand.Rand) {
		g := newGame(t, b, r)
		moves := []func(*modelHand){g.post, g.post, g.post, g.post, g.post, g.read, g.readBack, g.inbox, g.inbox, g.follow, g.remove, g.look, g.peek, g.begin}
		for step := range 400 {
			if step == 250 {
				b.Restart()
			}
			// The first hand of an actor acts the most, so that the others build up backlogs.
			hands := pick(r, g.actors).hands
			pick(r, moves)(hands[r.IntN(r.IntN(len(hands))+1)*r.IntN(2)])
		}
		for _, a := range g.actors {
			for _, h := range a.hands {
				for range len(h.unhandled())/10 + 2 {
					g.look(h)
				}
			}
		}
	})
}

// game makes each move on the board and in the model, and compares the two.
type game struct {
	model
	t     *testing.T
	r     *rand.Rand
	moves []string
}

var gameChannels = []string{"general", "all-hands", "deploys", "billing"}

func newGame(t *testing.T, b *Board, r *rand.Rand) *game {
	t.Helper()
	g := &game{t: t, r: r}
	t.Cleanup(func() {
		if t.Failed() {
			t.Log("the moves:\n" + strings.Join(g.moves, "\n"))
		}
	})
	for _, c := range []*Caller{b.Owner, b.Agent("scout"), b.Agent("pilot"), b.Agent("mate")} {
		a := &modelActor{caller: c, person: c == b.Owner, follows: map[string]int64{}, muted: map[string]bool{}, mark: map[string]int64{}}
		a.newHand(c).name = c.Name()
		g.actors = append(g.actors, a)
	}
	ada := g.actors[0]
	for _, a := range g.actors[1:] {
		opening := a.caller.Post("@ada", "aboard").Message // This answers the welcome, so the model can leave it out.
		g.messages = append(g.messages, &modelMessage{seq: opening.Seq, channel: "before the game"})
		ada.caller.Read("@" + a.caller.Handle)
	}
	for _, channel := range gameChannels {
		g.send(ada.hands[0], channel, "hello", nil, nil)
	}
	return g
}

func (g *game) note(h *modelHand, format string, args ...any) {
	g.moves = append(g.moves, h.caller.Handle+":"+h.name+" "+fmt.Sprintf(format, args...))
}

// bare drops what the model does not follow.
func bare(items []wire.Word) []wire.Word {
	return each(items, func(w wire.Word) wire.Word {
		w.At, w.Hand = time.Time{}, ""
		return w
	})
}

func (g *game) check(h *modelHand, got wire.Tail) {
	g.t.Helper()
	if got.Since != nil {
		got.Since.Addressed = bare(got.Since.Addressed)
	}
	same(g.t, "since", got.Since, h.tell())
	same(g.t, "waiting", got.Waiting, h.waiting())
}

func (g *game) channel(a *modelActor) string {
	if other := pick(g.r, g.actors); other != a && g.r.IntN(3) == 0 {
		return threadOf(a, other)
	}
	return pick(g.r, gameChannels)
}

func (g *game) post(h *modelHand) {
	channel := g.channel(h.actor)
	body, to := fmt.Sprint("post ", len(g.messages)), map[*modelActor]*modelHand{}
	everyone := g.r.IntN(10) == 0
	if everyone {
		body += " @everyone"
	}
	for _, a := range g.actors {
		self := a == h.actor
		tagged := g.r.IntN(4) == 0
		var aim *modelHand
		if tagged {
			body += " @" + a.caller.Handle
			if !a.person && !everyone && g.r.IntN(2) == 0 {
				aim = pick(g.r, a.hands)
				body += ":" + aim.name
			}
		}
		switch {
		case isThread(channel):
			if a.inThread(channel) && !self {
				to[a] = aim
			}
		case self && aim != nil && aim != h, !self && (tagged || everyone && a.inEveryone(channel)):
			to[a] = aim
		}
	}
	var cited *modelMessage
	if earlier := g.in(channel); len(earlier) > 0 && g.r.IntN(4) == 0 {
		cited = pick(g.r, earlier[max(0, len(earlier)-6):])
	}
	g.send(h, channel, body, cited, to)
}

func (g *game) send(h *modelHand, channel, body string, cited *modelMessage, to map[*modelActor]*modelHand) {
	message, post := &modelMessage{channel: channel, author: h, body: body, cited: cited}, M{"body": body}
	if cited != nil {
		post["replyTo"] = cited.seq
		if message.original = cited.original; message.original == nil {
			message.original = cited
		}
	}
	posted := h.caller.Post(h.actor.calls(channel), post)
	message.seq = posted.Message.Seq
	g.note(h, "posts %d in %s: %v", message.seq, channel, post)
	set(g.t, "addressed", addressed(posted), each(slices.Collect(maps.Keys(to)), func(a *modelActor) string { return a.caller.Handle })...)
	g.model.post(message, to)
	g.check(h, posted.Tail)
}

func (g *game) page(h *modelHand, channel, query string, want []*modelMessage) wire.Tail {
	g.note(h, "reads %s with %s", channel, query)
	page := as[wire.Page](h.caller.Get("/v1/channels/%s/messages?%s", h.actor.calls(channel), query))
	same(g.t, "the page", seqs(page.Messages), each(want, func(m *modelMessage) int64 { return m.seq }))
	return page.Tail
}

func (g *game) read(h *modelHand) {
	channel := g.channel(h.actor)
	if all := g.in(channel); len(all) > 0 {
		page := all[max(0, len(all)-1-g.r.IntN(4)):]
		tail := g.page(h, channel, fmt.Sprint("limit=", len(page)), page)
		h.readNewest(channel, page)
		g.check(h, tail)
	}
}

func (g *game) readBack(h *modelHand) {
	channel := g.channel(h.actor)
	if all := g.in(channel); len(all) > 2 {
		end := len(all) - 1 - g.r.IntN(min(4, len(all)-2))
		tail := g.page(h, channel, fmt.Sprint("limit=2&before=", all[end].seq), all[end-2:end])
		h.show(all[end-2 : end])
		g.check(h, tail)
	}
}

func (g *game) inbox(h *modelHand) {
	limit, ack := 1+g.r.IntN(4), g.r.IntN(3) > 0
	g.note(h, "lists %d words, ack=%t", limit, ack)
	got := inbox(h.caller, M{"limit": limit, "ack": ack})
	items, more := g.model.inbox(h, limit, ack)
	same(g.t, "the inbox", bare(got.Items), items)
	same(g.t, "more", got.More, more)
	g.check(h, got.Tail)
}

func (g *game) follow(h *modelHand) {
	channel := pick(g.r, []string{"general", "deploys", "billing"})
	if g.r.IntN(2) == 0 {
		g.note(h, "mutes %s", channel)
		h.actor.mute(channel)
		g.check(h, h.caller.Mute(channel).Tail)
	} else {
		g.note(h, "follows %s", channel)
		h.actor.follow(channel, g.messages[len(g.messages)-1].seq)
		g.check(h, h.caller.Follow(channel).Tail)
	}
}

func (g *game) remove(h *modelHand) {
	own := keep(g.messages, func(m *modelMessage) bool { return m.author != nil && m.author.actor == h.actor })
	if len(own) > 0 {
		m := pick(g.r, own[max(0, len(own)-4):])
		g.note(h, "deletes %d", m.seq)
		m.deleted = true
		g.check(h, h.caller.Delete(m.seq).Tail)
	}
}

func (g *game) look(h *modelHand) {
	g.note(h, "lists channels")
	listed := as[wire.Channels](h.caller.Get("/v1/channels"))
	for _, c := range listed.Channels {
		same(g.t, "unread in "+c.Name, c.Unread, g.unread(h.actor, c.Name))
	}
	g.check(h, listed.Tail)
}

// peek makes the calls that must change nothing: a program's read, and a refused post.
func (g *game) peek(h *modelHand) {
	g.note(h, "peeks")
	channel := h.actor.calls(g.channel(h.actor))
	h.caller.Try(channel, " ").Refused(422, "invalid")
	same(g.t, "waiting", h.caller.Quiet().Read(channel).Waiting, h.waiting())
}

func (g *game) begin(sibling *modelHand) {
	if a := sibling.actor; !a.person && len(a.hands) < 4 && g.r.IntN(3) == 0 {
		h := a.newHand(a.caller.Hand(fmt.Sprint("hand-", len(a.hands))))
		me := h.caller.Whoami()
		h.name = me.Hand.Name
		g.note(h, "begins")
		g.check(h, me.Tail)
	}
}
