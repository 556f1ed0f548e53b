package rules

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"aboard/internal/wire"
)

// flagMessage is a message in the model of flags.
type flagMessage struct {
	seq          int64
	channel      string
	by           *Caller // a hand
	open, warned bool
}

// flagSimulation has agents ask and a person answer at random, and tracks which flags should be open.
type flagSimulation struct {
	t     *testing.T
	r     *rand.Rand
	b     *Board
	hands []*Caller
	names map[*Caller]string
	all   []*flagMessage
}

func TestWhichFlagsAreOpenAgreesWithTheModel(t *testing.T) {
	eachSeed(t, func(t *testing.T, b *Board, r *rand.Rand) {
		s := &flagSimulation{t: t, r: r, b: b, names: map[*Caller]string{}}
		for _, handle := range []string{"scout", "pilot"} {
			one, two := twoHands(b, handle)
			s.hands, s.names[one], s.names[two] = append(s.hands, one, two), one.Name(), two.Name()
		}
		b.Owner.Post("deploys", "hello")
		for step := range 200 {
			if step == 120 {
				b.Restart()
			}
			pick(r, []func(){s.speak, s.speak, s.speak, s.answer, s.answer, s.answer, s.end})()
			equal(t, "open flags", flags(b.Owner), s.open(func(*flagMessage) bool { return true }))
		}
		for _, m := range s.all {
			equal(t, fmt.Sprint("flagged on ", m.seq), b.Owner.Message(m.seq).Message.Flagged, m.open)
		}
		for _, h := range s.hands {
			own := s.open(func(m *flagMessage) bool { return m.by.ID == h.ID })
			boardMap := as[wire.Whoami](h.Get("/v1/whoami?map=true")).Map
			equal(t, "the map's flags", previews(boardMap.Flags), own[:min(len(own), 10)])
			equal(t, "those that it leaves out", boardMap.More["flags"], max(0, len(own)-10))
		}
	})
}

func (s *flagSimulation) open(match func(*flagMessage) bool) []int64 {
	return collect(filter(s.all, func(m *flagMessage) bool { return m.open && match(m) }), func(m *flagMessage) int64 {
		return m.seq
	})
}

// pickChannel picks a channel, or the agent's thread with the person, and gives a recent message there, or nil.
func (s *flagSimulation) pickChannel(agent *Caller) (channel string, cited *flagMessage) {
	channel = pick(s.r, []string{"general", "deploys", "@" + agent.Handle})
	there := filter(s.all, func(m *flagMessage) bool { return m.channel == channel })
	if len(there) > 0 && s.r.IntN(2) == 0 {
		cited = pick(s.r, there[max(0, len(there)-4):])
	}
	return channel, cited
}

func (s *flagSimulation) speak() {
	h := pick(s.r, s.hands)
	channel, cited := s.pickChannel(h)
	m := &flagMessage{channel: channel, by: h, open: s.r.IntN(2) == 0}
	post, warned := M{"body": "a note", "metadata": M{"blocked": m.open}}, false
	if cited != nil {
		done := s.r.IntN(2) == 0
		post["replyTo"], post["done"] = cited.seq, done
		cited.open = cited.open && (!done || cited.by.ID != h.ID)
		warned = done && cited.open
	}
	for _, earlier := range s.all {
		if earlier.open && earlier.by == h && earlier.channel == channel && !earlier.warned {
			earlier.warned, warned = true, true
		}
	}
	if channel[0] == '@' {
		channel = "@ada"
	}
	posted := h.Post(channel, post)
	equal(s.t, fmt.Sprint("warned for ", post), slices.Contains(warnings(posted.Tail), "flag_open"), warned)
	m.seq, s.all = posted.Message.Seq, append(s.all, m)
}

func (s *flagSimulation) answer() {
	h := pick(s.r, s.hands)
	channel, cited := s.pickChannel(h)
	tag := pick(s.r, []string{"", "@everyone", "@" + h.Handle, "@" + h.Handle + ":" + s.names[h]})
	post := M{"body": tag + " go ahead"}
	named, aimed := channel[0] == '@' || tag != "" && tag != "@everyone", len(tag) > len("@everyone")
	fitting := filter(s.all, func(m *flagMessage) bool {
		return m.open && m.channel == channel && m.by.ID == h.ID && (!aimed || m.by == h)
	})
	switch {
	case cited != nil:
		post["replyTo"] = cited.seq
		cited.open = cited.open && tag != "@everyone" && (!named || cited.by.ID != h.ID)
	case named && len(fitting) == 1:
		fitting[0].open = false
	}
	s.b.Owner.Post(channel, post)
}

func (s *flagSimulation) end() {
	if len(s.all) == 0 {
		return
	}
	m := pick(s.r, s.all)
	switch s.r.IntN(5) {
	case 0:
		archive(s.b, "deploys")
		s.b.Owner.Do("POST /v1/channels/deploys/restore", nil).OK()
		for _, there := range filter(s.all, func(m *flagMessage) bool { return m.channel == "deploys" }) {
			there.open = false
		}
		return
	case 1, 2:
		m.by.Delete(m.seq)
	default:
		s.b.Owner.Do(fmt.Sprint("DELETE /v1/flags/", m.seq), nil).OK()
	}
	m.open = false
}
