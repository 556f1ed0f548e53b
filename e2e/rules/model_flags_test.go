package rules

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"aboard/internal/wire"
)

// said is a message in the model of flags.
type said struct {
	seq          int64
	channel      string
	by           *Caller // a hand
	open, warned bool
}

// flagGame plays agents that ask and a person who answers, and keeps its own list of what is open.
type flagGame struct {
	t     *testing.T
	r     *rand.Rand
	b     *Board
	hands []*Caller
	names map[*Caller]string
	all   []*said
}

func TestWhichFlagsAreOpenAgreesWithTheModel(t *testing.T) {
	eachSeed(t, func(t *testing.T, b *Board, r *rand.Rand) {
		g := &flagGame{t: t, r: r, b: b, names: map[*Caller]string{}}
		for _, handle := range []string{"scout", "pilot"} {
			one, two := pair(b, handle)
			g.hands, g.names[one], g.names[two] = append(g.hands, one, two), one.Name(), two.Name()
		}
		b.Owner.Post("deploys", "hello")
		for step := range 200 {
			if step == 120 {
				b.Restart()
			}
			pick(r, []func(){g.speak, g.speak, g.speak, g.answer, g.answer, g.answer, g.end})()
			same(t, "open flags", flags(b.Owner), g.open(func(*said) bool { return true }))
		}
		for _, m := range g.all {
			same(t, fmt.Sprint("flagged on ", m.seq), b.Owner.Message(m.seq).Message.Flagged, m.open)
		}
		for _, h := range g.hands {
			own := g.open(func(m *said) bool { return m.by.ID == h.ID })
			chart := as[wire.Whoami](h.Get("/v1/whoami?map=true")).Map
			same(t, "the map's flags", previews(chart.Flags), own[:min(len(own), 10)])
			same(t, "those that it leaves out", chart.More["flags"], max(0, len(own)-10))
		}
	})
}

func (g *flagGame) open(match func(*said) bool) []int64 {
	return each(keep(g.all, func(m *said) bool { return m.open && match(m) }), func(m *said) int64 { return m.seq })
}

// place picks a channel, or the agent's thread with the person, and gives a recent message there, or nil.
func (g *flagGame) place(agent *Caller) (channel string, cited *said) {
	channel = pick(g.r, []string{"general", "deploys", "@" + agent.Handle})
	if there := keep(g.all, func(m *said) bool { return m.channel == channel }); len(there) > 0 && g.r.IntN(2) == 0 {
		cited = pick(g.r, there[max(0, len(there)-4):])
	}
	return channel, cited
}

func (g *flagGame) speak() {
	h := pick(g.r, g.hands)
	channel, cited := g.place(h)
	m := &said{channel: channel, by: h, open: g.r.IntN(2) == 0}
	post, warned := M{"body": "a note", "metadata": M{"blocked": m.open}}, false
	if cited != nil {
		done := g.r.IntN(2) == 0
		post["replyTo"], post["done"] = cited.seq, done
		cited.open = cited.open && (!done || cited.by.ID != h.ID)
		warned = done && cited.open
	}
	for _, earlier := range g.all {
		if earlier.open && earlier.by == h && earlier.channel == channel && !earlier.warned {
			earlier.warned, warned = true, true
		}
	}
	if channel[0] == '@' {
		channel = "@ada"
	}
	posted := h.Post(channel, post)
	same(g.t, fmt.Sprint("warned for ", post), slices.Contains(warnings(posted.Tail), "flag_open"), warned)
	m.seq, g.all = posted.Message.Seq, append(g.all, m)
}

func (g *flagGame) answer() {
	h := pick(g.r, g.hands)
	channel, cited := g.place(h)
	tag := pick(g.r, []string{"", "@everyone", "@" + h.Handle, "@" + h.Handle + ":" + g.names[h]})
	post := M{"body": tag + " go ahead"}
	named, aimed := channel[0] == '@' || tag != "" && tag != "@everyone", len(tag) > len("@everyone")
	fitting := keep(g.all, func(m *said) bool {
		return m.open && m.channel == channel && m.by.ID == h.ID && (!aimed || m.by == h)
	})
	switch {
	case cited != nil:
		post["replyTo"] = cited.seq
		cited.open = cited.open && tag != "@everyone" && (!named || cited.by.ID != h.ID)
	case named && len(fitting) == 1:
		fitting[0].open = false
	}
	g.b.Owner.Post(channel, post)
}

func (g *flagGame) end() {
	if len(g.all) == 0 {
		return
	}
	m := pick(g.r, g.all)
	switch g.r.IntN(5) {
	case 0:
		archive(g.b, "deploys")
		g.b.Owner.Do("POST /v1/channels/deploys/restore", nil).OK()
		for _, there := range keep(g.all, func(m *said) bool { return m.channel == "deploys" }) {
			there.open = false
		}
		return
	case 1, 2:
		m.by.Delete(m.seq)
	default:
		g.b.Owner.Do(fmt.Sprint("DELETE /v1/flags/", m.seq), nil).OK()
	}
	m.open = false
}
