package webhooks

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"aboard/internal/boardtest"
	"aboard/internal/wire"
)

// closings are the ways in which a flag that scout raised in #deploys can close.
var closings = map[string]func(b *boardtest.Board, scout *boardtest.Caller, seq int64){
	"an answer": func(b *boardtest.Board, _ *boardtest.Caller, seq int64) {
		b.Owner.Reply("deploys", seq, "@scout yes")
	},
	"a dismissal": func(b *boardtest.Board, _ *boardtest.Caller, seq int64) { dismiss(b, seq) },
	"done": func(_ *boardtest.Board, scout *boardtest.Caller, seq int64) {
		scout.Post("deploys", M{"body": "Never mind", "replyTo": seq, "done": true})
	},
	"a deletion": func(_ *boardtest.Board, scout *boardtest.Caller, seq int64) { scout.Delete(seq) },
	"archiving": func(b *boardtest.Board, _ *boardtest.Caller, _ int64) {
		b.Owner.Do("POST /v1/channels/deploys/archive", nil).OK()
	},
	"retiring": func(b *boardtest.Board, _ *boardtest.Caller, _ int64) {
		b.Owner.Do("DELETE /v1/agents/scout", nil).OK()
	},
}

func dismiss(b *boardtest.Board, seq int64) {
	b.Owner.Do(fmt.Sprint("DELETE /v1/flags/", seq), nil).OK()
}

// awaitWithdrawal waits until the withdrawal of a flag's push is in a state after so many attempts.
func (h *hook) awaitWithdrawal(seq int64, state string, attempts int) (found wire.Delivery) {
	h.t.Helper()
	boardtest.Eventually(h.t, "a withdrawal is "+state, func() bool {
		return slices.ContainsFunc(h.log(), func(d wire.Delivery) bool {
			found = d
			return d.Event == "push.withdrawn" && d.Seq == seq && d.State == state && d.Attempts == attempts
		})
	})
	return found
}

func TestAPushIsWithdrawnHoweverItsFlagCloses(t *testing.T) {
	for name, closeFlag := range closings {
		t.Run(name, func(t *testing.T) {
			b := start(t)
			scout, r := b.Agent("scout"), listen(t)
			h := subscribe(t, b.Owner, M{"url": r.url() + "?auth=abc", "format": "ntfy", "token": "tk_1"},
				"message.flagged")
			seq := scout.Post("deploys", blocked("May I?")).Message.Seq
			push := r.next()
			equal(t, push.Get("X-Click"), fmt.Sprintf("%s/m/%d?board=%s", b.URL(), seq, b.ID))
			equal(t, push.Get("X-Actions"), "")

			closeFlag(b, scout, seq)
			withdrawal := r.next()
			equal(t, withdrawal.method+" "+withdrawal.uri,
				"DELETE "+secretPath+"/"+push.Get("X-Sequence-ID")+"?auth=abc")
			equal(t, withdrawal.Get("Authorization"), "Bearer tk_1")
			h.awaitWithdrawal(seq, "delivered", 1)
		})
	}
}

func TestOnlyThePushesOfTheFlagsThatClosedAreWithdrawn(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	scout.Post("deploys", blocked("Raised before there was a webhook"))
	h := subscribe(t, b.Owner, M{"format": "ntfy"}, "message.created")
	for _, channel := range []string{"deploys", "shop", "deploys"} {
		scout.Post(channel, blocked("May I?"))
	}
	scout.Post("deploys", "No flag")
	first, _, last, plain := h.next(), h.next(), h.next(), h.next()
	equal(t, plain.Get("X-Sequence-ID"), "")

	closings["archiving"](b, scout, 0)
	scout.Post("shop", "The end")
	equal(t, h.next().uri, secretPath+"/"+first.Get("X-Sequence-ID"))
	equal(t, h.next().uri, secretPath+"/"+last.Get("X-Sequence-ID"))
	equal(t, h.next().body, "The end")
}

func TestAPushThatWaitsForARetryIsNotSentOnceItsFlagHasClosed(t *testing.T) {
	b := start(t)
	h := subscribe(t, b.Owner, M{"format": "ntfy"}, "message.flagged")
	h.answer(http.StatusInternalServerError)
	seq := b.Agent("scout").Post("deploys", blocked("May I?")).Message.Seq
	h.next()
	h.await(seq, "pending", 1)

	h.answer(http.StatusOK)
	dismiss(b, seq)
	h.awaitWithdrawal(seq, "delivered", 1)
	advanceClock(b, time.Minute)
	contains(t, h.await(seq, "cancelled", 1).Problem, "flag has closed")
	equal(t, h.next().method, http.MethodDelete)
	equal(t, len(h.requests), 0)
}

func TestAFlagThatClosesWhileItsWebhookIsBusySendsNothing(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	h := subscribe(t, b.Owner, M{"format": "ntfy"}, "message.flagged", "message.created")
	release := make(chan struct{})
	h.do(func(http.ResponseWriter, *http.Request) {
		select {
		case <-release:
		case <-t.Context().Done():
		}
	})
	scout.Post("deploys", "Slow")
	h.next()
	dismiss(b, scout.Post("deploys", blocked("May I?")).Message.Seq)
	scout.Post("deploys", "The end")
	close(release)
	equal(t, h.next().body, "The end")
}

func TestAWithdrawalIsRetriedAcrossARestart(t *testing.T) {
	b := start(t)
	h := subscribe(t, b.Owner, M{"format": "ntfy"}, "message.flagged")
	seq := b.Agent("scout").Post("deploys", blocked("May I?")).Message.Seq
	h.await(seq, "delivered", 1)
	h.answer(http.StatusBadGateway)
	dismiss(b, seq)
	h.awaitWithdrawal(seq, "pending", 1)

	b.Restart()
	h.answer(http.StatusOK)
	advanceClock(b, time.Minute)
	h.awaitWithdrawal(seq, "delivered", 2)
}

func TestAServerThatRefusesAWithdrawalLeavesItsWebhookActive(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	h := subscribe(t, b.Owner, M{"format": "ntfy"}, "message.flagged")
	for _, status := range []int{404, 405, 410, 501} {
		h.answer(http.StatusOK)
		seq := scout.Post("deploys", blocked(fmt.Sprint("May I? ", status))).Message.Seq
		h.await(seq, "delivered", 1)
		h.answer(status)
		dismiss(b, seq)
		contains(t, h.awaitWithdrawal(seq, "failed", 1).Problem, "ntfy 2.16")
		equal(t, h.state().State+h.state().Problem, "active")
	}
}

func TestStreamsAndOtherFormatsHearNothingOfAClosing(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	from := scout.Post("deploys", "The start").Message.Seq
	program := subscribe(t, b.Owner, nil, "message.flagged", "message.created")
	slack := subscribe(t, b.Owner, M{"format": "slack"}, "message.created")
	live := scout.Stream("")
	dismiss(b, scout.Post("deploys", blocked("May I?")).Message.Seq)
	end := scout.Post("deploys", "The end").Message.Seq

	program.expect("message.flagged May I?", "message.created May I?", "message.created The end")
	contains(t, slack.next().body, "May I?")
	contains(t, slack.next().body, "The end")
	for _, stream := range []*boardtest.Stream{live, scout.Stream(fmt.Sprint("after=", from))} {
		for _, e := range stream.Through(end) {
			lacks(t, e.Name, "flag")
		}
	}
}
