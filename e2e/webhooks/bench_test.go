package webhooks

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"aboard/internal/boardtest"
	"aboard/internal/server"
)

// BenchmarkPostBesideWebhooks times posts on a board with three webhooks against those on a board with none. It
// alternates between the two, so that other load affects both.
func BenchmarkPostBesideWebhooks(b *testing.B) {
	const batch = 100
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	b.Cleanup(receiver.Close)
	for _, event := range []string{"message.flagged", "message.created"} {
		b.Run(event, func(b *testing.B) {
			plain := boardtest.Start(b)
			hooked := boardtest.Start(b, func(c *server.Config) { c.WebhookAllow = []string{"127.0.0.1"} })
			for range 3 {
				hooked.Owner.Do("POST /v1/webhooks", M{"url": receiver.URL, "events": []string{event}}).OK()
			}
			var took [2]time.Duration
			for b.Loop() {
				for i, board := range []*boardtest.Board{plain, hooked} {
					start := time.Now()
					for n := range batch {
						board.Owner.Post("general", fmt.Sprint("news ", n))
					}
					took[i] += time.Since(start)
					time.Sleep(300 * time.Millisecond) // Let the deliveries finish before the next batch.
				}
			}
			b.ReportMetric(float64(took[1])/float64(took[0]), "hooked/plain")
		})
	}
}
