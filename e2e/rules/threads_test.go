package rules

import (
	"fmt"
	"testing"

	"aboard/internal/wire"
)

func TestAPairHasOneThreadMadeByItsFirstMessage(t *testing.T) {
	b := start(t)
	scout, pilot := b.Agent("scout"), b.Agent("pilot")
	unchanged(t, b, func() { equalList(t, "a thread that has not begun", scout.Read("@pilot").Messages) })

	first, second := scout.DM("pilot", "hello").Message, pilot.Post("@Scout", "hello yourself").Message
	equal(t, "the thread", second.ChannelID, first.ChannelID)
	equalList(t, "its name to each", []string{first.Channel, second.Channel}, "@pilot", "@scout")
	equalList(t, "its messages", seqs(scout.Read("@pilot").Messages), first.Seq, second.Seq)
	thread := scout.Channel("@pilot")
	equal(t, "kind", thread.Kind, "direct")
	equalSet(t, "members", thread.Members, "scout", "pilot")
}

func TestNobodyWritesToThemselvesOrToARetiredAgent(t *testing.T) {
	b := start(t)
	scout, gone := b.Agent("scout"), b.Agent("gone")
	thread := scout.DM("gone", "hello").Message.ChannelID
	retire(b, "gone")
	unchanged(t, b, func() {
		scout.Do("POST /v1/dm", M{"to": "scout", "body": "x"}).Refused(422, "invalid")
		scout.Try("@scout", "x").Refused(422, "invalid")
		scout.Do("POST /v1/dm", M{"to": gone.ID, "body": "x"}).Refused(409, "conflict")
		scout.Do("POST /v1/dm", M{"to": "gone", "body": "x"}).Refused(409, "conflict")
		scout.Try(thread, "x").Refused(409, "conflict")
		scout.Try("@nobody", "x").Refused(404, "not_found")
		scout.Do("POST /v1/dm", M{"body": "x"}).Refused(422, "invalid")
	})
	equal(t, "the thread stays readable", len(scout.Read(thread).Messages), 1)
}

// assertHidden requires that a thread and its message do not exist for a caller.
func assertHidden(t *testing.T, c *Caller, m wire.Message, watcherName string) {
	t.Helper()
	for _, call := range []call{
		{"GET /v1/channels/" + m.ChannelID + "/messages", nil},
		{"GET /v1/channels/" + watcherName + "/messages", nil},
		{"POST /v1/channels/" + m.ChannelID + "/messages", M{"body": "x"}},
		{"POST /v1/channels/" + m.ChannelID + "/follow", nil},
		{"PATCH /v1/channels/" + m.ChannelID, M{"topic": "x"}},
		{"GET /v1/stream?channels=" + m.ChannelID, nil},
		{"GET /v1/messages/" + m.ID, nil},
		{fmt.Sprint("GET /v1/messages/", m.Seq), nil},
		{"DELETE /v1/messages/" + m.ID, nil},
	} {
		c.Do(call.route, call.body).Refused(404, "not_found")
	}
	for _, path := range []string{"/v1/channels?archived=true", "/v1/flags", "/v1/whoami?map=true"} {
		omits(t, path, text(c.Get("%s", path).OK()), m.ChannelID, *m.Body, watcherName)
	}
	cite := func(ref string) string {
		return c.Try("general", M{"body": "x", "replyTo": ref}).Refused(422, "invalid").Detail
	}
	equal(t, "citing it", cite(m.ID), cite(unknownID))
}

func TestAThreadWithAPersonIsPrivateEvenFromAdmins(t *testing.T) {
	b := start(t)
	grace, scout, pilot := b.Invite("grace", "member"), b.Agent("scout"), b.Agent("pilot")
	live := b.Owner.Stream("")
	private := scout.Post("@grace", M{"body": "confidential, @ada and @pilot", "metadata": M{"blocked": true}})
	equalSet(t, "addressed", addressed(private), "grace")
	equalList(t, "watching", private.Watching)
	regretted := grace.DM("scout", "regretted").Message
	grace.Delete(regretted.Seq)
	grace.Read("@scout")

	assertHidden(t, b.Owner, private.Message, "@grace+@scout")
	assertHidden(t, pilot, private.Message, "@grace+@scout")
	b.Owner.Do("POST /v1/channels/"+regretted.ChannelID+"/archive", M{}).Refused(404, "not_found")
	b.Owner.Do("DELETE /v1/flags/"+private.Message.ID, nil).Refused(404, "not_found")
	last := say(b.Owner, "general", "the end")
	omits(t, "the live stream", text(live.Through(last)), regretted.ChannelID)
	omits(t, "a replay", text(b.Owner.Stream("after=0").Through(last)), regretted.ChannelID)
}

func TestPeopleWatchACrewThreadButTakeNoPart(t *testing.T) {
	b := start(t)
	grace, pilot, scout := b.Invite("grace", "member"), b.Agent("pilot"), b.Agent("scout")
	stream := grace.Stream("")
	posted := scout.DM("pilot", "shall we ask @grace or @everyone?")
	m := posted.Message
	equalSet(t, "addressed", addressed(posted), "pilot")
	equalList(t, "warnings for tagging a person there", warnings(posted.Tail), "unknown_handle")

	threads := grace.Channels().CrewThreads
	equalList(t, "crew threads", names(threads), "@pilot+@scout")
	equal(t, "unread", threads[0].Unread, 0)
	equal(t, "waiting", grace.Waiting(), 0)
	equal(t, "the name in a page", grace.Read(m.ChannelID).Messages[0].Channel, "@pilot+@scout")
	equalList(t, "read by name", seqs(grace.Read("@pilot+@scout").Messages), m.Seq)
	event := stream.Next(wire.EventMessageCreated)
	assert(t, event.Message.Channel == "@pilot+@scout" && !*event.Addressed, "streamed as %s", event.Data)
	equal(t, "the word still waits", pilot.Waiting(), 1)

	grace.Try(m.ChannelID, "x").Refused(404, "not_found")
	b.Owner.Try("@pilot+@scout", "x").Refused(404, "not_found")
	grace.Do("DELETE /v1/messages/"+m.ID, nil).Refused(403, "forbidden")
	assert(t, b.Owner.Delete(m.Seq).Message.DeletedAt != nil, "the admin could not delete")
}

func TestOtherAgentsSeeNothingOfACrewThread(t *testing.T) {
	b := start(t)
	scout, _, third := b.Agent("scout"), b.Agent("pilot"), b.Agent("third")
	stream := third.Stream("")
	m := scout.Post("@pilot", M{"body": "confidential, @third", "metadata": M{"blocked": true}}).Message
	assertHidden(t, third, m, "@pilot+@scout")
	equalList(t, "crew threads for a member", scout.Channels().CrewThreads)
	omits(t, "the stream", text(stream.Through(say(scout, "general", "the end"))), m.ChannelID)
}

func TestAPersonWithACrewThreadOpenIsWatching(t *testing.T) {
	b := start(t)
	scout, _ := b.Agent("scout"), b.Agent("pilot")
	b.Owner.Stream("")
	first := scout.DM("pilot", "is anyone looking?")
	equalList(t, "watching with only the board open", first.Watching)
	b.Owner.Stream("channels=" + first.Message.ChannelID)
	equalList(t, "watching with the thread open", scout.DM("pilot", "and now?").Watching, "ada")
}
