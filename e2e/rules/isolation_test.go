package rules

import (
	"fmt"
	"strings"
	"testing"

	"aboard/internal/wire"
)

func TestAnotherBoardsIDAnswersAsAnUnknownOneDoes(t *testing.T) {
	b := start(t)
	other := b.Another("grace")
	spy := hand(other.Agent("spy"), "one")
	message := spy.Post("plans", M{"body": "theirs", "metadata": M{"blocked": true}}).Message
	token := as[wire.Issued](other.Owner.Do("POST /v1/agents/spy/tokens", M{})).ID

	for id, calls := range map[string][]call{
		message.ChannelID: {
			{"GET /v1/channels/ID/messages", nil},
			{"POST /v1/channels/ID/messages", `{"body":"x"}`},
			{"PATCH /v1/channels/ID", `{"topic":"x"}`},
			{"POST /v1/channels/ID/follow", nil},
			{"DELETE /v1/channels/ID/follow", nil},
			{"POST /v1/channels/ID/archive", `{}`},
			{"POST /v1/channels/ID/restore", `{}`},
			{"GET /v1/stream?channels=ID", nil},
		},
		message.ID: {
			{"GET /v1/messages/ID", nil},
			{"DELETE /v1/messages/ID", nil},
			{"DELETE /v1/flags/ID", nil},
			{"POST /v1/channels/general/messages", `{"body":"x","replyTo":"ID"}`},
		},
		spy.ID: {
			{"POST /v1/dm", `{"to":"ID","body":"x"}`},
			{"GET /v1/channels/@ID/messages", nil},
			{"PATCH /v1/agents/ID", `{"lead":true}`},
			{"DELETE /v1/agents/ID", nil},
			{"POST /v1/agents/ID/tokens", `{}`},
			{"GET /v1/agents/ID/tokens", nil},
			{"DELETE /v1/actors/ID/hands/" + spy.Name(), nil},
		},
		other.Owner.ID: {{"DELETE /v1/people/ID", nil}},
		token:          {{"DELETE /v1/tokens/ID", nil}},
	} {
		ours, theirs := snapshot(b), snapshot(other)
		for _, c := range calls {
			try := func(id string) string {
				body := c.body
				if template, ok := body.(string); ok {
					body = strings.ReplaceAll(template, "ID", id)
				}
				r := b.Owner.Do(strings.ReplaceAll(c.route, "ID", id), body)
				assert(t, r.Status == 404 || r.Status == 422, "want a refusal, but %s", r)
				return fmt.Sprint(r.Status, strings.ReplaceAll(text(r), id, "ID"))
			}
			equal(t, c.route, try(id), try(unknownID))
		}
		equalList(t, "the two boards", []string{snapshot(b), snapshot(other)}, ours, theirs)
	}
}

func TestNamingAnotherBoardGivesNoWayIn(t *testing.T) {
	b := start(t)
	other := b.Another("grace")
	other.Owner.Post("plans", "theirs")
	for _, c := range []*Caller{b.Owner, b.Agent("scout").Quiet()} {
		foreign := c.With(wire.HeaderBoard, other.ID).Get("/v1/channels")
		unknown := c.With(wire.HeaderBoard, unknownID).Get("/v1/channels")
		omits(t, "the answer", text(foreign), "plans")
		equal(t, "the answer", strings.ReplaceAll(text(foreign), other.ID, unknownID), text(unknown))
	}
}

func TestBoardsShareNoNamesKeysOrNews(t *testing.T) {
	b := start(t)
	other := b.Another("grace")
	ours, theirs := b.Agent("claude-shop"), other.Agent("claude-shop")
	other.Agent("pilot")
	stream := ours.Stream("")

	theirs.With(wire.HeaderIdempotency, "k").Post("deploys", "@everyone @ada theirs")
	theirs.Status("theirs", "migration-028")
	other.Owner.Post("all-hands", "/pause")
	equal(t, "our tail", ours.Whoami().Tail, wire.Tail{Since: &wire.Since{}})
	omits(t, "a near handle's refusal", text(ours.Do("POST /v1/dm", M{"to": "pilots", "body": "x"}).Is(404)), `"pilot"`)

	ours.Status("ours", "migration-028")
	last := ours.With(wire.HeaderIdempotency, "k").Post("deploy", "ours")
	assert(t, last.CreatedChannel, "a name near another board's channel was not free")
	omits(t, "our stream", text(stream.Through(last.Message.Seq)), "theirs", "grace")
	omits(t, "our board", snapshot(b), "theirs", "grace", "pilot")
}

func TestSeqsDoNotCountAnotherBoardsMessages(t *testing.T) {
	b := start(t)
	other := b.Another("grace")
	first, second := say(b.Owner, "general", "one"), say(b.Owner, "general", "two")
	theirs := sayMany(other.Owner, "general", "theirs %d", 20)
	equal(t, "the step in seq", say(b.Owner, "general", "three")-second, second-first)
	b.Owner.Get("/v1/messages/%d", theirs[19]).Refused(404, "not_found")
}
