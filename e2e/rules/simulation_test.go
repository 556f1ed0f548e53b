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

var seeds = flag.Uint64("seeds", 3, "how many seeds each random test runs")

// eachSeed runs a test once for each seed, on its own board. A seed always produces the same operations.
func eachSeed(t *testing.T, run func(*testing.T, *Board, *rand.Rand)) {
	t.Helper()
	t.Parallel()
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) { run(t, start(t), rand.New(rand.NewPCG(seed, 0))) })
	}
}

func pick[V any](r *rand.Rand, from []V) V { return from[r.IntN(len(from))] }

func TestWhatEachHandIsToldAgreesWithTheModel(t *testing.T) {
	eachSeed(t, func(t *testing.T, b *Board, r *rand.Rand) {
		s := newSimulation(t, b, r)
		ops := []func(*modelHand){
			s.post, s.post, s.post, s.post, s.post, s.read, s.readBack, s.inbox, s.inbox, s.follow, s.remove,
			s.listChannels, s.peek, s.startHand,
		}
		for step := range 400 {
			if step == 250 {
				b.Restart()
			}
			// The first hand of an actor acts the most, so that the others build up backlogs.
			hands := pick(r, s.actors).hands
			pick(r, ops)(hands[r.IntN(r.IntN(len(hands))+1)*r.IntN(2)])
		}
		for _, a := range s.actors {
			for _, h := range a.hands {
				for range len(h.unhandled())/10 + 2 {
					s.listChannels(h)
				}
			}
		}
	})
}

// simulation applies each operation to the board and to the model, and compares the two.
type simulation struct {
	model
	t   *testing.T
	r   *rand.Rand
	ops []string
}

var simulatedChannels = []string{"general", "all-hands", "deploys", "billing"}

func newSimulation(t *testing.T, b *Board, r *rand.Rand) *simulation {
	t.Helper()
	s := &simulation{t: t, r: r}
	t.Cleanup(func() {
		if t.Failed() {
			t.Log("the operations:\n" + strings.Join(s.ops, "\n"))
		}
	})
	for _, c := range []*Caller{b.Owner, b.Agent("scout"), b.Agent("pilot"), b.Agent("mate")} {
		a := &modelActor{
			caller: c, person: c == b.Owner, follows: map[string]int64{}, muted: map[string]bool{},
			mark: map[string]int64{},
		}
		a.newHand(c).name = c.Name()
		s.actors = append(s.actors, a)
	}
	ada := s.actors[0]
	for _, a := range s.actors[1:] {
		opening := a.caller.Post("@ada", "aboard").Message // This answers the welcome, so the model can leave it out.
		s.messages = append(s.messages, &modelMessage{seq: opening.Seq, channel: "before the game"})
		ada.caller.Read("@" + a.caller.Handle)
	}
	for _, channel := range simulatedChannels {
		s.send(ada.hands[0], channel, "hello", nil, nil)
	}
	return s
}

func (s *simulation) logOp(h *modelHand, format string, args ...any) {
	s.ops = append(s.ops, h.caller.Handle+":"+h.name+" "+fmt.Sprintf(format, args...))
}

// stripUnmodelled clears the fields that the model does not track.
func stripUnmodelled(items []wire.Word) []wire.Word {
	return collect(items, func(w wire.Word) wire.Word {
		w.At, w.Hand = time.Time{}, ""
		return w
	})
}

func (s *simulation) check(h *modelHand, got wire.Tail) {
	s.t.Helper()
	if got.Since != nil {
		got.Since.Addressed = stripUnmodelled(got.Since.Addressed)
	}
	equal(s.t, "since", got.Since, h.takeNews())
	equal(s.t, "waiting", got.Waiting, h.waiting())
}

func (s *simulation) channel(a *modelActor) string {
	if other := pick(s.r, s.actors); other != a && s.r.IntN(3) == 0 {
		return threadOf(a, other)
	}
	return pick(s.r, simulatedChannels)
}

func (s *simulation) post(h *modelHand) {
	channel := s.channel(h.actor)
	body, to := fmt.Sprint("post ", len(s.messages)), map[*modelActor]*modelHand{}
	everyone := s.r.IntN(10) == 0
	if everyone {
		body += " @everyone"
	}
	for _, a := range s.actors {
		self := a == h.actor
		tagged := s.r.IntN(4) == 0
		var aim *modelHand
		if tagged {
			body += " @" + a.caller.Handle
			if !a.person && !everyone && s.r.IntN(2) == 0 {
				aim = pick(s.r, a.hands)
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
	if earlier := s.in(channel); len(earlier) > 0 && s.r.IntN(4) == 0 {
		cited = pick(s.r, earlier[max(0, len(earlier)-6):])
	}
	s.send(h, channel, body, cited, to)
}

func (s *simulation) send(h *modelHand, channel, body string, cited *modelMessage, to map[*modelActor]*modelHand) {
	message, post := &modelMessage{channel: channel, author: h, body: body, cited: cited}, M{"body": body}
	if cited != nil {
		post["replyTo"] = cited.seq
		if message.original = cited.original; message.original == nil {
			message.original = cited
		}
	}
	posted := h.caller.Post(h.actor.channelName(channel), post)
	message.seq = posted.Message.Seq
	s.logOp(h, "posts %d in %s: %v", message.seq, channel, post)
	equalSet(s.t, "addressed", addressed(posted),
		collect(slices.Collect(maps.Keys(to)), func(a *modelActor) string { return a.caller.Handle })...)
	s.model.post(message, to)
	s.check(h, posted.Tail)
}

func (s *simulation) page(h *modelHand, channel, query string, want []*modelMessage) wire.Tail {
	s.logOp(h, "reads %s with %s", channel, query)
	page := as[wire.Page](h.caller.Get("/v1/channels/%s/messages?%s", h.actor.channelName(channel), query))
	equal(s.t, "the page", seqs(page.Messages), collect(want, func(m *modelMessage) int64 { return m.seq }))
	return page.Tail
}

func (s *simulation) read(h *modelHand) {
	channel := s.channel(h.actor)
	if all := s.in(channel); len(all) > 0 {
		page := all[max(0, len(all)-1-s.r.IntN(4)):]
		tail := s.page(h, channel, fmt.Sprint("limit=", len(page)), page)
		h.readNewest(channel, page)
		s.check(h, tail)
	}
}

func (s *simulation) readBack(h *modelHand) {
	channel := s.channel(h.actor)
	if all := s.in(channel); len(all) > 2 {
		end := len(all) - 1 - s.r.IntN(min(4, len(all)-2))
		tail := s.page(h, channel, fmt.Sprint("limit=2&before=", all[end].seq), all[end-2:end])
		h.show(all[end-2 : end])
		s.check(h, tail)
	}
}

func (s *simulation) inbox(h *modelHand) {
	limit, ack := 1+s.r.IntN(4), s.r.IntN(3) > 0
	s.logOp(h, "lists %d words, ack=%t", limit, ack)
	got := inbox(h.caller, M{"limit": limit, "ack": ack})
	items, more := s.model.inbox(h, limit, ack)
	equal(s.t, "the inbox", stripUnmodelled(got.Items), items)
	equal(s.t, "more", got.More, more)
	s.check(h, got.Tail)
}

func (s *simulation) follow(h *modelHand) {
	channel := pick(s.r, []string{"general", "deploys", "billing"})
	if s.r.IntN(2) == 0 {
		s.logOp(h, "mutes %s", channel)
		h.actor.mute(channel)
		s.check(h, h.caller.Mute(channel).Tail)
	} else {
		s.logOp(h, "follows %s", channel)
		h.actor.follow(channel, s.messages[len(s.messages)-1].seq)
		s.check(h, h.caller.Follow(channel).Tail)
	}
}

func (s *simulation) remove(h *modelHand) {
	own := filter(s.messages, func(m *modelMessage) bool { return m.author != nil && m.author.actor == h.actor })
	if len(own) > 0 {
		m := pick(s.r, own[max(0, len(own)-4):])
		s.logOp(h, "deletes %d", m.seq)
		m.deleted = true
		s.check(h, h.caller.Delete(m.seq).Tail)
	}
}

func (s *simulation) listChannels(h *modelHand) {
	s.logOp(h, "lists channels")
	listed := as[wire.Channels](h.caller.Get("/v1/channels"))
	for _, c := range listed.Channels {
		equal(s.t, "unread in "+c.Name, c.Unread, s.unread(h.actor, c.Name))
	}
	s.check(h, listed.Tail)
}

// peek makes the calls that must change nothing: a read with since off, and a refused post.
func (s *simulation) peek(h *modelHand) {
	s.logOp(h, "peeks")
	channel := h.actor.channelName(s.channel(h.actor))
	h.caller.Try(channel, " ").Refused(422, "invalid")
	equal(s.t, "waiting", h.caller.Quiet().Read(channel).Waiting, h.waiting())
}

func (s *simulation) startHand(sibling *modelHand) {
	if a := sibling.actor; !a.person && len(a.hands) < 4 && s.r.IntN(3) == 0 {
		h := a.newHand(a.caller.Hand(fmt.Sprint("hand-", len(a.hands))))
		me := h.caller.Whoami()
		h.name = me.Hand.Name
		s.logOp(h, "begins")
		s.check(h, me.Tail)
	}
}
