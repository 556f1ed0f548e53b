package webhooks

import (
	"fmt"
	"net/http"
	"strconv"
	"testing"
	"time"

	"aboard/internal/boardtest"
	"aboard/internal/fault"
	"aboard/internal/wire"
)

func TestAReceiverThatFailsAndRecoversGetsTheSameDelivery(t *testing.T) {
	b := start(t)
	h := subscribe(t, b.Owner, M{"token": "tk_hush"}, "message.created")
	h.answer(http.StatusInternalServerError)
	seq := b.Owner.Post("general", "hello").Message.Seq

	first := h.next()
	for attempt, pause := range []time.Duration{time.Second, 4 * time.Second, 15 * time.Second} {
		d := h.await(seq, "pending", attempt+1)
		equal(t, d.NextAt.Sub(b.Now()) >= pause && d.NextAt.Sub(b.Now()) <= pause*11/10, true)
		equal(t, d.Status, 500)
		equal(t, h.state().State, "failing")
		equal(t, h.state().Pending, 1)
		if attempt == 2 {
			lacks(t, string(b.Owner.Get("/v1/webhooks").Body)+string(b.Owner.Get("%s/deliveries", h.path).Body),
				secretPath, "tk_hush", h.secret)
			h.answer(http.StatusNoContent)
		}
		advanceClock(b, 2*pause)
		again := h.next()
		equal(t, again.id(), first.id())
		equal(t, again.body, first.body)
		equal(t, again.Get("Webhook-Timestamp"), strconv.FormatInt(b.Now().Unix(), 10))
	}
	h.await(seq, "delivered", 4)
	equal(t, h.state().State, "active")
	equal(t, h.state().Problem, "")
	contains(t, b.Log(), "a webhook is failing")
	lacks(t, b.Log()+string(b.Owner.Get("/v1/audit").Body), secretPath, "tk_hush", h.secret)
}

func TestAnUnreachableReceiverIsExplainedWithoutItsURL(t *testing.T) {
	b := start(t)
	h := subscribe(t, b.Owner, nil, "message.created")
	h.do(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	equal(t, h.test().Problem, "The connection broke before the receiver answered.")
	lacks(t, b.Log(), secretPath)
}

func TestRetryAfterPausesTheWholeWebhook(t *testing.T) {
	b := start(t)
	h, control := subscribe(t, b.Owner, nil, "message.created"), subscribe(t, b.Owner, nil, "message.created")
	h.answer(http.StatusTooManyRequests, "Retry-After", "600")
	first := b.Owner.Post("general", "one").Message.Seq
	equal(t, h.await(first, "pending", 1).NextAt.Sub(b.Now()), 10*time.Minute)
	h.next()
	h.answer(http.StatusOK)

	b.Advance(599 * time.Second)
	second := b.Owner.Post("general", "two").Message.Seq
	h.await(second, "pending", 0)
	control.await(second, "delivered", 1)
	equal(t, len(h.requests), 0)
	advanceClock(b, time.Second)
	h.await(first, "delivered", 2)
	h.await(second, "delivered", 1)
}

func TestOneRefusedDeliveryHoldsUpNoOtherAndAnOutageEndsAtOnce(t *testing.T) {
	b := start(t)
	h := subscribe(t, b.Owner, nil, "message.created")
	h.answer(http.StatusBadRequest)
	refused := b.Owner.Post("general", "refused").Message.Seq
	h.await(refused, "pending", 1)
	h.answer(http.StatusBadGateway)
	missed := b.Owner.Post("general", "missed").Message.Seq
	h.await(missed, "pending", 1)

	h.answer(http.StatusOK)
	h.await(b.Owner.Post("general", "fine").Message.Seq, "delivered", 1)
	h.await(missed, "delivered", 2)
	h.await(refused, "pending", 1)
}

func TestGoneDisablesAWebhookUntilAnAdminEnablesIt(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	h := subscribe(t, b.Owner, nil, "message.created")
	h.answer(http.StatusGone)
	lost := h.await(b.Owner.Post("general", "one").Message.Seq, "failed", 1)
	h.next()
	equal(t, h.state().State, "disabled")
	contains(t, fmt.Sprint(b.Owner.Whoami().Warnings), "webhook_failing", "disabled", "410 Gone")
	equal(t, len(scout.Whoami().Warnings), 0)

	h.answer(http.StatusOK)
	b.Owner.Post("general", "while off")
	equal(t, boardtest.As[wire.OneWebhook](b.Owner.Do("PATCH "+h.path, M{"enabled": true})).Webhook.State, "active")
	equal(t, len(b.Owner.Whoami().Warnings), 0)
	b.Owner.Post("general", "two")
	h.expect("message.created two")
	equal(t, h.replay(lost.ID).State, "delivered")
	equal(t, h.next().id(), lost.ID)
}

func TestLastingFailureIsShownGivenUpOnAndFinallyDisabled(t *testing.T) {
	b := start(t)
	h := subscribe(t, b.Owner, M{"format": "ntfy"}, "message.created")
	h.answer(http.StatusServiceUnavailable)
	seq := b.Owner.Post("general", "one").Message.Seq
	h.await(seq, "pending", 1)
	equal(t, len(b.Owner.Whoami().Warnings), 0)
	advanceClock(b, 5*time.Hour)
	h.await(seq, "pending", 2)
	contains(t, fmt.Sprint(b.Owner.Whoami().Warnings), "ntfy webhook to 127.0.0.1", "503")
	advanceClock(b, time.Hour)
	h.await(seq, "failed", 3)

	// Many pending deliveries cause no more attempts than one does.
	for i := range 20 {
		seq = b.Owner.Post("general", fmt.Sprint("flood ", i)).Message.Seq
	}
	boardtest.Eventually(t, "ten attempts have failed", func() bool { return len(h.requests) == 10 })
	boardtest.Eventually(t, "the webhook rests", func() bool {
		return h.await(seq, "pending", 0).NextAt.After(b.Now())
	})
	equal(t, len(h.requests), 10)

	advanceClock(b, 5*24*time.Hour)
	h.await(seq, "failed", 0)
	equal(t, h.state().State, "disabled")
	equal(t, h.state().Pending, 0)
}

func TestDeletionAndRedactionReachARetry(t *testing.T) {
	b := start(t)
	h := subscribe(t, b.Owner, nil, "message.created")
	h.answer(http.StatusInternalServerError)
	deleted := b.Owner.Post("general", "regrettable").Message.Seq
	masked := b.Owner.Post("general", "it is hunter2hunter2").Message.Seq
	h.await(masked, "pending", 1)
	h.expect("message.created regrettable", "message.created it is hunter2hunter2")
	b.Owner.Delete(deleted)
	b.Owner.Do("POST /v1/redactions", M{"text": "hunter2hunter2"}).OK()

	h.answer(http.StatusOK)
	advanceClock(b, time.Minute)
	h.expect("message.created it is [redacted]")
	equal(t, h.replay(h.await(deleted, "cancelled", 1).ID).State, "cancelled")
	equal(t, len(h.requests), 0)
}

// The receiver holds back its answer to the first of a round, whose others have been read by then.
func TestAChangeDuringARoundReachesTheRestOfIt(t *testing.T) {
	for _, change := range []string{"delete", "redact"} {
		t.Run(change, func(t *testing.T) {
			b := start(t)
			h := subscribe(t, b.Owner, nil, "message.created")
			h.answer(http.StatusTooManyRequests, "Retry-After", "60")
			h.await(b.Owner.Post("general", "one").Message.Seq, "pending", 1)
			h.next()
			b.Advance(time.Second)
			b.Owner.Post("general", "two")
			seq := b.Owner.Post("general", "it is hunter2hunter2").Message.Seq
			h.await(b.Owner.Post("general", "four").Message.Seq, "pending", 0)

			changed := make(chan struct{})
			h.do(func(http.ResponseWriter, *http.Request) { <-changed })
			advanceClock(b, time.Minute)
			h.expect("message.created two")
			switch change {
			case "delete":
				b.Owner.Delete(seq)
				close(changed)
				h.expect("message.created four")
			case "redact":
				b.Owner.Do("POST /v1/redactions", M{"text": "hunter2hunter2"}).OK()
				close(changed)
				h.expect("message.created it is [redacted]")
			}
		})
	}
}

func TestAReceiverThatHangsDelaysNothingAndLosesNothingAtARestart(t *testing.T) {
	b := start(t)
	stuck, quick := subscribe(t, b.Owner, nil, "message.created"), subscribe(t, b.Owner, nil, "message.created")
	stuck.hang()
	first := b.Owner.Post("general", "one").Message.Seq
	held := stuck.next()
	commits := b.Commits()
	b.Owner.Post("general", "two")
	quick.expect("message.created one", "message.created two")
	quick.await(b.Owner.Post("general", "three").Message.Seq, "delivered", 1)
	equal(t, b.Commits()-commits, 2)
	stuck.await(first, "pending", 0) // All that happened within its first attempt.

	stuck.answer(http.StatusOK)
	b.Restart()
	equal(t, stuck.next().id(), held.id())
	stuck.expect("message.created two", "message.created three")
	b.Owner.Post("general", "four")
	quick.expect("message.created three", "message.created four")
}

func TestABurstArrivesWholeOnceAndInOrder(t *testing.T) { burst(t, start(t), nil) }

func TestTwoNodesSendEachDeliveryOnce(t *testing.T) {
	b := start(t)
	burst(t, b, b.Node(t))
}

func burst(t *testing.T, b, second *boardtest.Board) {
	const posts = 250
	h := subscribe(t, b.Owner, nil, "message.created")
	boardtest.Race(10, func(i int) (last *boardtest.Response) {
		poster := b.Owner
		if second != nil && i%2 == 0 {
			poster = second.Owner
		}
		for range posts / 10 {
			last = poster.Try("general", "news")
		}
		return last
	})
	var seq int64
	for range posts {
		before := seq
		seq = h.payload().Data.Message.Seq
		equal(t, seq > before, true)
	}
	b.Owner.Post("general", "the end")
	h.expect("message.created the end")

	newest := boardtest.As[wire.Deliveries](b.Owner.Get("%s/deliveries?limit=200", h.path))
	oldest := boardtest.As[wire.Deliveries](
		b.Owner.Get("%s/deliveries?limit=200&before=%s", h.path, newest.Deliveries[199].ID))
	equal(t, fmt.Sprint(newest.More, len(oldest.Deliveries), oldest.More), "true 51 false")
}

func TestARemovedOrDisabledWebhookSendsNoMore(t *testing.T) {
	b := start(t)
	removed, disabled := subscribe(t, b.Owner, nil, "message.created"), subscribe(t, b.Owner, nil, "message.created")
	control := subscribe(t, b.Owner, nil, "message.created")
	for _, h := range []*hook{removed, disabled} {
		h.answer(http.StatusInternalServerError)
	}
	seq := b.Owner.Post("general", "one").Message.Seq
	removed.await(seq, "pending", 1)
	disabled.await(seq, "pending", 1)
	b.Owner.Do("DELETE "+removed.path, nil).OK()
	b.Owner.Do("DELETE "+removed.path, nil).Refused(404, fault.NotFound)
	b.Owner.Do("PATCH "+disabled.path, M{"enabled": false}).OK()
	disabled.await(seq, "failed", 1)
	equal(t, len(b.Owner.Whoami().Warnings), 0)

	b.Advance(time.Minute)
	control.await(b.Owner.Post("general", "two").Message.Seq, "delivered", 1)
	equal(t, len(removed.requests)+len(disabled.requests), 2)
}
