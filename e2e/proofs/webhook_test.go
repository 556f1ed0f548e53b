//go:build unix

package proofs

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	"aboard/internal/wire"
)

// The receiver leaves its first request unanswered. So at the kill one delivery
// is in flight, and the posts behind it have committed and are in no outbox yet.
func TestAKillBetweenTheCommitAndTheSendLosesNoWebhook(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	ids := map[int64][]string{}
	var held atomic.Bool
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var p wire.WebhookPayload
		if json.NewDecoder(r.Body).Decode(&p) != nil {
			return
		}
		mu.Lock()
		ids[p.Data.Message.Seq] = append(ids[p.Data.Message.Seq], r.Header.Get("Webhook-Id"))
		mu.Unlock()
		if !held.Swap(true) {
			<-r.Context().Done()
		}
	}))
	t.Cleanup(receiver.Close)
	cl := startCluster(t, newStore(t), 1, "--webhook-allow", "127.0.0.1")
	hook := must(cl.owner.AddWebhook(t.Context(), wire.NewWebhook{
		URL: receiver.URL, Events: []string{wire.EventMessageCreated},
	}))(t).Webhook
	post := func(i int) int64 {
		return must(cl.owner.Post(t.Context(), "general", wire.Post{Body: fmt.Sprint("news ", i)}))(t).Message.Seq
	}
	inFlight := post(0)
	eventually(t, "the first delivery to be in flight", held.Load)
	behind := []int64{post(1), post(2), post(3)}

	cl.nodes[0].kill()
	cl.nodes[0].start()
	eventually(t, "the outbox to empty", func() bool {
		log := must(cl.owner.Deliveries(t.Context(), hook.ID, "", 0))(t).Deliveries
		return len(log) == 1+len(behind) && must(cl.owner.Webhooks(t.Context()))(t).Webhooks[0].Pending == 0
	})
	mu.Lock()
	defer mu.Unlock()
	if got := ids[inFlight]; len(got) != 2 || got[0] != got[1] {
		t.Errorf("the delivery in flight arrived as %v, want twice under one id", got)
	}
	for _, seq := range behind {
		if len(ids[seq]) != 1 {
			t.Errorf("message %d arrived %d times", seq, len(ids[seq]))
		}
	}
}
