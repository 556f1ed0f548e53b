package rules

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"aboard/internal/boardtest"
	"aboard/internal/wire"
)

// mirror is what a client knows of a board, by id.
type mirror struct {
	Channels, Actors, Messages map[string]string
}

func (m mirror) channel(c *wire.Channel) {
	if c.Kind != "direct" {
		m.Channels[c.ID] = text([]any{c.Name, c.Kind, c.Topic, c.ArchivedAt})
	}
}

func (m mirror) actor(a *wire.Actor) {
	m.Actors[a.ID] = text([]any{a.Handle, a.Kind, a.Project})
	if a.RetiredAt != nil {
		delete(m.Actors, a.ID)
	}
}

func (m mirror) message(message *wire.Message) {
	// A channel's name and a citation's preview belong to other rows, which have their own events.
	own := *message
	own.Channel, own.ReplyTo = "", nil
	m.Messages[own.ID] = text(own)
}

func fetch(c *Caller) mirror {
	m := mirror{map[string]string{}, map[string]string{}, map[string]string{}}
	for _, a := range as[wire.Actors](c.Get("/v1/actors")).Actors {
		m.actor(&a)
	}
	listed := as[wire.Channels](c.Get("/v1/channels?archived=true"))
	for _, channel := range slices.Concat(listed.Channels, listed.Threads, listed.CrewThreads) {
		m.channel(&channel)
		for _, message := range as[wire.Page](c.Get("/v1/channels/%s/messages?limit=200", channel.ID)).Messages {
			m.message(&message)
		}
	}
	return m
}

func (m mirror) apply(events []boardtest.Event) mirror {
	for _, e := range durable(events) {
		switch {
		case e.Message != nil:
			m.message(e.Message)
		case e.Channel != nil:
			m.channel(e.Channel)
		case e.Actor != nil:
			m.actor(e.Actor)
		}
	}
	return m
}

// churn makes random changes of every kind. Some are refused, which is part of the test.
func churn(t *testing.T, b *Board, r *rand.Rand, crew []*Caller, n int) {
	t.Helper()
	var said []wire.Message
	for i := range n {
		c, channel := pick(r, crew), pick(r, []string{"deploys", "billing", "shop"})
		passer := pick(r, []string{"codex-shop", "claude-atlas"})
		calls := []call{
			{"PATCH /v1/channels/" + channel, M{"topic": fmt.Sprint("topic ", i)}},
			{"POST /v1/channels/" + channel + "/archive", nil},
			{"DELETE /v1/agents/" + passer, nil},
		}
		if len(said) > 0 {
			m := pick(r, said)
			calls = append(calls, call{"DELETE /v1/messages/" + m.ID, nil}, call{
				"POST /v1/channels/" + m.ChannelID + "/restore", M{"name": fmt.Sprint("restored-", i)},
			})
		}
		var answer *Response
		switch r.IntN(6) {
		case 0:
			answer = tryJoin(b, M{"handle": passer, "rejoin": true})
		case 1, 2:
			change := pick(r, calls)
			answer = pick(r, []*Caller{b.Owner, b.Owner, c}).Do(change.route, change.body)
		default:
			answer = c.Try(pick(r, []string{
				channel, channel, "@" + pick(r, crew).Handle, "@" + passer,
			}), M{"body": fmt.Sprint("post ", i), "metadata": M{"n": i}})
			if answer.Status == 201 {
				said = append(said, as[wire.Posted](answer).Message)
			}
		}
		assert(t, answer.Err == nil && answer.Status < 500, "%s", answer)
	}
}

func TestOldStatePlusEventsEqualsFreshState(t *testing.T) {
	eachSeed(t, func(t *testing.T, b *Board, r *rand.Rand) {
		crew := []*Caller{b.Owner, b.Invite("grace", "member"), b.Agent("scout"), b.Agent("pilot")}
		churn(t, b, r, crew, 20)
		from := say(b.Owner, "general", "the start")
		watchers := []*Caller{crew[0], crew[1], crew[2], crew[3].Scoped("read")}
		forLive, forReplay := collect(watchers, fetch), collect(watchers, fetch)
		streams := collect(watchers, func(c *Caller) *boardtest.Stream { return c.Stream("") })

		churn(t, b, r, crew, 80)
		last := say(b.Owner, "general", "the end")

		for i, c := range watchers {
			fresh := fetch(c)
			equal(t, c.Handle+", live", forLive[i].apply(streams[i].Through(last)), fresh)
			equal(t, c.Handle+", by replay", forReplay[i].apply(c.Stream(fmt.Sprint("after=", from)).Through(last)),
				fresh)
		}
	})
}
