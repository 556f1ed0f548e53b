package webhooks

import (
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"aboard/internal/boardtest"
	"aboard/internal/server"
	"aboard/internal/wire"
)

type M = boardtest.M

// secretPath stands for the part of a URL that must never be shown or logged.
const secretPath = "/hush-7f3a"

func start(t *testing.T, options ...func(*server.Config)) *boardtest.Board {
	t.Parallel()
	return boardtest.Start(t, append(options, func(c *server.Config) { c.WebhookAllow = []string{"127.0.0.1"} })...)
}

func equal[V comparable](t *testing.T, got, want V) {
	t.Helper()
	if got != want {
		t.Fatalf("got %#v, want %#v", got, want)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is not in %q", part, text)
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Fatalf("%q is in %q", part, text)
		}
	}
}

func decode[V any](t *testing.T, text string) (v V) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &v); err != nil {
		t.Fatalf("%v in %q", err, text)
	}
	return v
}

func blocked(body string) M { return M{"body": body, "metadata": M{"blocked": true}} }

// receivedRequest is a request as a receiver saw it.
type receivedRequest struct {
	http.Header
	method, uri, body string
}

func (a receivedRequest) id() string { return a.Get("Webhook-Id") }

// receiver is the HTTP server that a webhook delivers to.
type receiver struct {
	t        *testing.T
	server   *httptest.Server
	requests chan receivedRequest

	mu     sync.Mutex
	handle http.HandlerFunc
}

func listen(t *testing.T) *receiver {
	r := &receiver{t: t, requests: make(chan receivedRequest, 1000)}
	r.answer(http.StatusOK)
	r.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		r.mu.Lock()
		handle := r.handle
		r.mu.Unlock()
		r.requests <- receivedRequest{request.Header, request.Method, request.RequestURI, string(body)}
		handle(w, request)
	}))
	t.Cleanup(func() {
		r.server.CloseClientConnections()
		r.server.Close()
	})
	return r
}

func (r *receiver) url() string { return r.server.URL + secretPath }

func (r *receiver) do(handle http.HandlerFunc) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.handle = handle
}

// answer sets the status, and a header's name and value. The body repeats the path, as error pages do.
func (r *receiver) answer(status int, header ...string) {
	r.do(func(w http.ResponseWriter, request *http.Request) {
		if header != nil {
			w.Header().Set(header[0], header[1])
		}
		http.Error(w, request.URL.Path, status)
	})
}

func (r *receiver) hang() {
	r.do(func(_ http.ResponseWriter, request *http.Request) {
		select {
		case <-request.Context().Done():
		case <-r.t.Context().Done():
		}
	})
}

func (r *receiver) next() receivedRequest {
	r.t.Helper()
	select {
	case a := <-r.requests:
		return a
	case <-time.After(boardtest.WaitTimeout):
		r.t.Fatal("nothing arrived")
		return receivedRequest{}
	}
}

func (r *receiver) payload() wire.WebhookPayload {
	r.t.Helper()
	return decode[wire.WebhookPayload](r.t, r.next().body)
}

// expect requires the next json deliveries to be these, each as "type body" or "type to body".
func (r *receiver) expect(want ...string) {
	r.t.Helper()
	for _, line := range want {
		p := r.payload()
		parts := []string{p.Type, p.Data.To}
		if m := p.Data.Message; m != nil && m.Body != nil {
			parts = append(parts, *m.Body)
		}
		equal(r.t, strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), " "), line)
	}
}

// hook is a webhook, its receiver, and the admin who asks about it.
type hook struct {
	*receiver
	admin        *boardtest.Caller
	path, secret string
}

func subscribe(t *testing.T, admin *boardtest.Caller, fields M, events ...string) *hook {
	t.Helper()
	r := listen(t)
	request := M{"url": r.url(), "events": events}
	maps.Copy(request, fields)
	made := boardtest.As[wire.Subscribed](admin.Do("POST /v1/webhooks", request).Is(http.StatusCreated))
	return &hook{r, admin, "/v1/webhooks/" + made.Webhook.ID, made.Secret}
}

func (h *hook) state() wire.Webhook {
	h.t.Helper()
	all := boardtest.As[wire.Webhooks](h.admin.Get("/v1/webhooks")).Webhooks
	return all[slices.IndexFunc(all, func(w wire.Webhook) bool { return strings.HasSuffix(h.path, w.ID) })]
}

func (h *hook) log() []wire.Delivery {
	h.t.Helper()
	return boardtest.As[wire.Deliveries](h.admin.Get("%s/deliveries?limit=200", h.path)).Deliveries
}

// await waits until the delivery for a seq is in a state after so many attempts.
func (h *hook) await(seq int64, state string, attempts int) (found wire.Delivery) {
	h.t.Helper()
	boardtest.Eventually(h.t, "a delivery is "+state, func() bool {
		return slices.ContainsFunc(h.log(), func(d wire.Delivery) bool {
			found = d
			return d.Seq == seq && d.State == state && d.Attempts == attempts
		})
	})
	return found
}

func (h *hook) test() wire.Delivery {
	h.t.Helper()
	return boardtest.As[wire.OneDelivery](h.admin.Do("POST "+h.path+"/test", nil)).Delivery
}

func (h *hook) replay(id string) wire.Delivery {
	h.t.Helper()
	return boardtest.As[wire.OneDelivery](h.admin.Do("POST "+h.path+"/deliveries/"+id+"/replay", nil)).Delivery
}

// advanceClock moves the clock, and saves a memory, which wakes the webhook senders without causing a delivery.
func advanceClock(b *boardtest.Board, d time.Duration) {
	b.Advance(d)
	b.Owner.Do("POST /v1/memory", M{"text": "It is " + b.Now().String()}).OK()
}
