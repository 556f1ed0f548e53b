package rules

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"aboard/internal/boardtest"
	"aboard/internal/wire"
)

func durable(events []boardtest.Event) []boardtest.Event {
	return slices.DeleteFunc(slices.Clone(events), func(e boardtest.Event) bool { return e.ID == "" })
}

func TestEveryDurableEventIsSentLiveAndReplayedAlike(t *testing.T) {
	b := start(t)
	from := say(b.Owner, "general", "the start")
	live := b.Owner.Stream("")
	expect := func(name string) boardtest.Event {
		t.Helper()
		e := live.Next(name)
		assert(t, e.Seq > 0, "%s has no id", name)
		return e
	}
	gone := say(b.Owner, "deploys", "hello")
	want := []boardtest.Event{expect("channel.created")}
	equal(t, "a message's id", expect("message.created").Seq, gone)
	b.Owner.Do("PATCH /v1/channels/deploys", M{"topic": "what ships"}).OK()
	want = append(want, expect("channel.updated"))
	equal(t, "the topic", want[1].Channel.Topic, "what ships")
	b.Owner.Delete(gone)
	want = append(want, expect("message.deleted"))
	archive(b, "deploys")
	want = append(want, expect("channel.archived"))
	b.Owner.Do("POST /v1/channels/deploys/restore", nil).OK()
	want = append(want, expect("channel.restored"))
	b.Join("scout")
	want = append(want, expect("actor.joined"))
	retire(b, "scout")
	want = append(want, expect("actor.retired"))
	b.Owner.Post("general", "/pause")
	want = append(want, expect("board.paused"))
	b.Owner.Post("general", "/resume")
	want = append(want, expect("board.resumed"))

	last := say(b.Owner, "general", "the end")
	b.Restart()
	replay := durable(b.Owner.Stream(fmt.Sprint("after=", from)).Through(last))
	for i, e := range replay[1:] {
		assert(t, e.Seq > replay[i].Seq, "%s has seq %d after %d", e.Name, e.Seq, replay[i].Seq)
	}
	for _, e := range want {
		assert(t, slices.ContainsFunc(replay, func(r boardtest.Event) bool {
			return r.Name == e.Name && r.Seq == e.Seq
		}), "%s was not replayed", e.Name)
	}
	assert(t, eventsNamed(replay, "actor.joined")[0].Actor.RetiredAt != nil,
		"the replay does not give the actor as it stands now")
}

func TestAStreamStartsAtThePresentUnlessAskedOtherwise(t *testing.T) {
	b := start(t)
	said := sayMany(b.Owner, "general", "old %d", 3)
	fresh := b.Owner.Stream("")
	ahead := b.Owner.Stream("after=999999")
	both := b.Owner.With("Last-Event-ID", fmt.Sprint(said[1])).Stream("after=0")
	last := say(b.Owner, "general", "new")
	equalList(t, "with no position", created(fresh.Through(last)), last)
	var fromAhead []string
	for _, e := range ahead.Through(last) {
		switch e.Name {
		case wire.EventReset:
			fromAhead = append(fromAhead, e.Name)
		case wire.EventMessageCreated:
			fromAhead = append(fromAhead, fmt.Sprint(e.Message.Seq, " ", *e.Message.Body))
		}
	}
	equalList(t, "from beyond the present", fromAhead, "reset", fmt.Sprint(last, " new"))
	equalList(t, "the header outranks after", created(both.Through(last)), said[2], last)
	b.Owner.Get("/v1/stream?after=soon").Refused(422, "invalid")
	b.Owner.Get("/v1/stream?channels=nowhere").Refused(404, "not_found")
}

func TestChannelsNarrowsAStreamsMessages(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	b.Agent("pilot")
	b.Owner.Post("deploys", "hello")
	whole, narrow := scout.Stream(""), scout.Stream("channels=%23Deploys,@pilot")
	other := say(b.Owner, "billing", "@scout not followed, not named")
	thread := scout.DM("pilot", "a thread that had not begun").Message.Seq
	last := say(b.Owner, "deploys", "named")

	equalList(t, "the whole stream", created(whole.Through(last)), other, thread, last)
	events := narrow.Through(last)
	equalList(t, "the narrow stream", created(events), thread, last)
	equal(t, "other events still come", eventsNamed(events, wire.EventChannelCreated)[0].Channel.Name, "billing")
}

func TestAnEventIsWordedForItsReader(t *testing.T) {
	b := start(t)
	one, two := twoHands(b, "scout")
	streams := []*boardtest.Stream{one.Stream(""), two.Stream(""), b.Owner.Stream("")}
	read := func() []string {
		return collect(streams, func(s *boardtest.Stream) string {
			e := s.Next(wire.EventMessageCreated)
			return fmt.Sprint(e.Message.Channel, " ", *e.Addressed)
		})
	}
	b.Owner.DM("scout", "hello")
	equalList(t, "a direct message", read(), "@ada true", "@ada true", "@scout false")
	one.Post("deploys", handTag(two)+" over to you")
	equalList(t, "a word between siblings", read(), "deploys false", "deploys true", "deploys false")
}

func TestTransientEventsHaveNoIDAndAreNotReplayed(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	owner := b.Owner.Stream("")
	about := func(name string) boardtest.Event {
		t.Helper()
		for {
			if e := owner.Next(name); e.Actor.Handle == "scout" {
				equal(t, "the id of "+name, e.ID, "")
				return e
			}
		}
	}
	own := scout.Stream("")
	equal(t, "live", about(wire.EventPresence).Actor.Live, true)
	scout.Status("working")
	equal(t, "the status", about(wire.EventStatus).Actor.Hands[0].Status.Text, "working")

	b.Owner.Post("deploys", "hello")
	scout.Read("deploys")
	read := own.Next(wire.EventRead)
	assert(t, read.ID == "" && read.Channel.Name == "deploys" && read.Channel.Unread == 0, "read came as %s", read.Data)
	own.Close()
	equal(t, "live", about(wire.EventPresence).Actor.Live, false)

	last := say(b.Owner, "general", "the end")
	replay := scout.Stream("after=0").Through(last)
	equalList(t, "replayed statuses", eventsNamed(replay, wire.EventStatus))
	equalList(t, "replayed reads", eventsNamed(replay, wire.EventRead))
}

func TestAReadEventGoesOnlyToItsOwnActor(t *testing.T) {
	b := start(t)
	scout, pilot := b.Agent("scout"), b.Agent("pilot")
	b.Owner.Post("deploys", "hello")
	own, other := scout.Stream(""), pilot.Stream("")
	scout.Read("deploys")
	own.Next(wire.EventRead)
	equalList(t, "another actor's read events",
		eventsNamed(other.Through(say(b.Owner, "general", "the end")), wire.EventRead))
}

func TestATicketOpensOneStreamAsItsMaker(t *testing.T) {
	b := start(t)
	one, two := twoHands(b, "scout")
	ticket := func() wire.Ticket {
		return as[wire.Ticket](one.Scoped("read").Do("POST /v1/stream/tickets", nil).Is(201))
	}
	used, late := ticket(), ticket()
	equal(t, "expiresAt", used.ExpiresAt, b.Now().Add(time.Minute))
	b.Restart()
	b.Advance(59 * time.Second)
	stream := b.Bearer("").Stream("ticket=" + used.Ticket)
	b.Bearer("").Get("/v1/stream?ticket=%s", used.Ticket).Refused(401, "unauthorized")
	b.Advance(2 * time.Second)
	b.Bearer("").Get("/v1/stream?ticket=%s", late.Ticket).Refused(401, "unauthorized")

	b.Owner.DM("scout", "beyond the ticket's scopes")
	word := say(two, "deploys", handTag(one)+" for the ticket's hand")
	e := stream.Next(wire.EventMessageCreated)
	assert(t, e.Seq == word && *e.Addressed, "the stream gave %s", e.Data)
}

func TestAStreamThatKeepsDroppingMissesAndRepeatsNothing(t *testing.T) {
	b := start(t)
	const writers, posts = 6, 25
	agents := make([]*Caller, writers)
	for i := range agents {
		agents[i] = b.Agent(fmt.Sprint("writer-", i))
	}
	stream := b.Owner.Stream("channels=general")
	done := make(chan []*Response, 1)
	go func() {
		done <- boardtest.Race(writers*posts, func(i int) *Response {
			return agents[i%writers].Try("general", fmt.Sprint("post ", i))
		})
	}()
	var got []int64
	for len(got) < writers*posts {
		got = append(got, stream.Next(wire.EventMessageCreated).Seq)
		if len(got)%7 == 0 {
			stream = stream.Resume()
		}
	}
	sent := collect(<-done, func(r *Response) int64 { return as[wire.Posted](r).Message.Seq })
	equal(t, "streamed", got, slices.Sorted(slices.Values(sent)))
}
