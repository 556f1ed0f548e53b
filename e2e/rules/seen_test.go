package rules

import (
	"fmt"
	"testing"

	"aboard/internal/fault"
	"aboard/internal/wire"
)

func markSeen(c *Caller, upTo int64, seqs ...int64) {
	c.Quiet().Do("POST /v1/seen", wire.Seen{Seqs: seqs, UpTo: upTo}).OK()
}

func TestOnlyWhatAPersonHasSeenIsRead(t *testing.T) {
	b := start(t)
	agent, ada := b.Agent("claude-shop"), b.Owner.Quiet()
	early := sayMany(agent, "shop", "early %d", 3)
	tag := say(agent, "shop", "@ada look")
	late := sayMany(agent, "shop", "late %d", 3)
	expect := func(unread int64, waiting int, receipt string) {
		t.Helper()
		equal(t, "unread", ada.Channel("shop").Unread, unread)
		equal(t, "waiting", ada.Waiting(), waiting)
		equal(t, "receipt", ada.Message(tag).Receipts[0].State, receipt)
	}
	markSeen(ada, 0, late[0])
	expect(7, 1, "stored")
	markSeen(ada, 0, early[0], early[1], late[0])
	expect(5, 1, "stored")
	markSeen(ada, late[1], late[1])
	expect(1, 1, "stored")
	markSeen(ada, tag, tag)
	expect(1, 0, "read")
}

func TestAPersonsAckMarksNothingBetweenItsWords(t *testing.T) {
	b := start(t)
	agent := b.Agent("claude-shop")
	say(agent, "shop", "@ada one")
	sayMany(agent, "shop", "chatter %d", 4)
	say(agent, "shop", "@ada two")
	agent.DM("ada", "three")
	equal(t, "words", len(b.Owner.Ack().Items), 3)
	equal(t, "unread in the channel", b.Owner.Channel("shop").Unread, 5)
	equal(t, "unread in the thread", b.Owner.Channel("@claude-shop").Unread, 0)
}

func TestSeeingIsForPeopleAndTellsNothingOfWhatTheyCannotRead(t *testing.T) {
	b := start(t)
	agent := b.Agent("claude-shop")
	private := b.Invite("grace", "member").DM("claude-shop", "between us").Message.Seq
	agent.Do("POST /v1/seen", wire.Seen{Seqs: []int64{private}}).Refused(403, fault.PersonRequired)
	for _, bad := range []wire.Seen{{}, {Seqs: make([]int64, 201)}, {Seqs: []int64{1}, UpTo: 2}} {
		b.Owner.Do("POST /v1/seen", bad).Refused(422, fault.Invalid)
	}
	answers := collect([]int64{private, 1 << 40}, func(seq int64) string {
		return string(b.Owner.Do("POST /v1/seen", wire.Seen{Seqs: []int64{seq}, UpTo: seq}).OK().Body)
	})
	equal(t, "the answer for a private message", answers[0], answers[1])
}

func TestABackgroundStreamWatchesNothing(t *testing.T) {
	b := start(t)
	agent := b.Agent("claude-shop")
	b.Owner.Stream("background=true")
	posted := agent.Post("shop", "@ada there?")
	equalList(t, "watching", posted.Watching)
	equal(t, "live", posted.Addressed[0].Live, true)
	b.Owner.Stream("")
	equalList(t, "watching", agent.Post("shop", "and now?").Watching, "ada")
}

func TestAQuestionNamesItsAnswer(t *testing.T) {
	b := start(t)
	agent, other, grace := b.Agent("claude-shop"), b.Agent("codex-shop"), b.Invite("grace", "member")
	options := M{"options": []string{"Now", "Later"}}
	asked := agent.Post("shop", M{"body": "When?", "metadata": options}).Message.Seq
	plain := say(agent, "shop", "Just saying")
	for _, seq := range []int64{asked, plain} {
		b.Owner.Reply("shop", seq, "@claude-shop Later")
		grace.Reply("shop", seq, "@claude-shop Now")
	}
	answer := other.Message(asked).Message.Answer
	assert(t, answer != nil && answer.From == "ada" && *answer.Preview == "@claude-shop Later",
		"the answer is %s", text(answer))
	assert(t, other.Message(plain).Message.Answer == nil, "a remark has an answer")

	crew := agent.Post("@codex-shop", M{"body": "Which?", "metadata": M{"blocked": true}}).Message.Seq
	dismiss := func(c *Caller, answer int64) *Response {
		return c.Do(fmt.Sprintf("DELETE /v1/flags/%d?answer=%d", crew, answer), nil)
	}
	theirs := grace.DM("claude-shop", "the private one").Message.Seq
	for _, wrong := range []int64{theirs, asked, b.Owner.DM("codex-shop", "to another").Message.Seq} {
		dismiss(b.Owner, wrong).Refused(422, fault.Invalid)
	}
	stream := b.Owner.Stream("")
	dismiss(grace, theirs).OK()
	omits(t, "the event", text(stream.Next(wire.EventFlagDismissed)), "private one")
	contains(t, "for its writer", text(grace.Message(crew).Message.Answer), "private one")
	for _, c := range []*Caller{b.Owner, other} {
		m := c.Message(crew).Message
		assert(t, !m.Flagged && m.Answer.From == "grace" && m.Answer.Preview == nil,
			"%s is shown %s", c.Handle, text(m))
	}
}

func TestPeopleAreToldWhenMemoryChanges(t *testing.T) {
	b := start(t)
	agent := b.Agent("claude-shop")
	person, theirs := b.Owner.Stream(""), agent.Stream("")
	id := as[wire.Remembered](agent.Do("POST /v1/memory", M{"text": "The code is swordfish99"})).Memory.ID
	person.Next(wire.EventChanged)
	for _, change := range []struct {
		route string
		body  any
	}{
		{"PATCH /v1/memory/" + id, M{"text": "The word is swordfish99"}},
		{"POST /v1/redactions", M{"text": "swordfish99"}},
		{"DELETE /v1/memory/" + id, nil},
	} {
		agent.Do(change.route, change.body).OK()
		person.Next(wire.EventChanged)
	}
	equal(t, "an agent's events", len(eventsNamed(theirs.Through(say(agent, "shop", "done")), wire.EventChanged)), 0)
}

func TestACallInAnothersNameIsRefused(t *testing.T) {
	b := start(t)
	grace := b.Invite("grace", "member")
	grace.With(wire.HeaderActor, b.Owner.ID).Try("general", "hello").Refused(401, fault.Unauthorized)
	grace.With(wire.HeaderActor, grace.ID).Try("general", "hello").OK()
}

func TestANewChannelNamesTheArchivedOneThatHadItsName(t *testing.T) {
	b := start(t)
	agent := b.Agent("claude-api")
	equalList(t, "warnings", warnings(agent.Post("plans", "first").Tail))
	agent.Do("POST /v1/memory", M{"text": "We ship on Tuesdays", "channel": "plans"}).OK()
	old := archive(b, "plans")
	posted := agent.Post("plans", "again")
	equalList(t, "warnings", warnings(posted.Tail), wire.WarnArchivedName)
	contains(t, "the warning", posted.Warnings[0].Detail, "memory", old.ID)
	kept := as[wire.Memories](agent.Get("/v1/memory?channel=%s", old.ID)).Memories
	assert(t, len(kept) == 1 && kept[0].Archived, "its memory is %s", text(kept))
}
