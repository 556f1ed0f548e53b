package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"sync"
	"time"

	"aboard/internal/wire"
)

const webhookCount = 3

var postNumber = regexp.MustCompile(`post number (\d+) `)

// receiver notes which posts each webhook has delivered. A repeat counts once.
type receiver struct {
	mu   sync.Mutex
	seen map[string]bool
}

func (r *receiver) ServeHTTP(_ http.ResponseWriter, req *http.Request) {
	body, _ := io.ReadAll(req.Body) // A broken delivery is missed in the count.
	if match := postNumber.FindSubmatch(body); match != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.seen[req.URL.Path+" "+string(match[1])] = true
	}
}

func (r *receiver) count() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.seen)
}

func (b *bench) webhooks() error {
	plain, err := b.hookedPoster(0)
	if err != nil {
		return err
	}
	hooked, err := b.hookedPoster(webhookCount)
	if err != nil {
		return err
	}
	f, err := b.compare("Posts by one client", plain, hooked)
	if err != nil {
		return err
	}
	b.atMost("Time of a post with three webhooks ÷ with none", f[0].rate/f[1].rate, 1.3)
	return nil
}

// hookedPoster posts on a board whose webhooks send every message to a receiver on loopback.
func (b *bench) hookedPoster(hooks int) (*benchCase, error) {
	got := &receiver{seen: map[string]bool{}}
	target := httptest.NewServer(got)
	b.cleanup(target.Close)
	options := nodeOptions{flags: []string{"--webhook-allow", "127.0.0.1"}}
	f, err := b.open(fmt.Sprint("webhooks-", hooks), plainBoard, options)
	if err != nil {
		return nil, err
	}
	for i := range hooks {
		hook := wire.NewWebhook{URL: fmt.Sprint(target.URL, "/", i), Events: []string{"message.created"}}
		if _, err := f.owner.AddWebhook(b.ctx, hook); err != nil {
			return nil, err
		}
	}
	post, random, n := b.rest(f.crew[0]), seeded(1), 0
	c := &benchCase{name: fmt.Sprint(hooks, " webhooks"), servers: []*process{f.node}}
	c.round = b.closedLoop(func() (time.Duration, error) {
		n++
		return post(b.corpus.body(random, fmt.Sprintf("post number %d ", n)))
	})
	// Waiting for the deliveries also keeps them out of the other board's round.
	c.verify = func(total int) error {
		for end := time.Now().Add(timeout); got.count() < hooks*total && time.Now().Before(end); {
			if err := b.sleep(10 * time.Millisecond); err != nil {
				return err
			}
		}
		if arrived := got.count(); arrived != hooks*total {
			return fmt.Errorf("%d of %d deliveries arrived", arrived, hooks*total)
		}
		return b.catchUpSearch(f.crew[0])
	}
	return c, nil
}
