package main

import (
	"bytes"
	"fmt"
	"net/http"
	"time"
)

const (
	streamsEach = 50 // under an actor's limit
	marker      = "landfall"
	// settleDelay gives a long poll time to reach the server, and the last post's response time to leave it.
	settleDelay = 3 * time.Millisecond
)

// streamSet is a group of open streams, and a function that posts to all of them.
type streamSet struct {
	server   *process
	size     int
	post     func(body string) (time.Duration, error)
	arrivals chan time.Time
}

// listen opens the streams. Each notes the time at which it reads a marked message.
func (set *streamSet) listen(route string, conns []*rawClient) error {
	set.size, set.arrivals = len(conns), make(chan time.Time, len(conns))
	return parallel(len(conns), func(i int) error {
		raw := conns[i]
		if err := raw.send(route, nil); err != nil {
			return err
		}
		res, err := http.ReadResponse(raw.in, nil) //nolint:bodyclose // It ends with its connection.
		if err != nil {
			return err
		}
		if res.StatusCode != http.StatusOK {
			return fmt.Errorf("%s: %s", route, res.Status)
		}
		go func() {
			for {
				// An event is one line within a chunk, so the chunks need no decoding.
				event, err := raw.in.ReadBytes('\n')
				if err != nil {
					return
				}
				if bytes.Contains(event, []byte(marker)) {
					set.arrivals <- time.Now()
				}
			}
		}()
		return raw.conn.SetDeadline(time.Time{})
	})
}

// deliver posts once, and gives the time that it took to reach each stream.
func (b *bench) deliver(set *streamSet, body string) (times []time.Duration, err error) {
	began, late := time.Now(), time.After(timeout)
	if _, err := set.post(body); err != nil {
		return nil, err
	}
	for len(times) < set.size {
		select {
		case at := <-set.arrivals:
			times = append(times, at.Sub(began))
		case <-late:
			return nil, fmt.Errorf("a post reached %d of %d streams", len(times), set.size)
		}
	}
	return times, b.sleep(settleDelay)
}

func (b *bench) deliveries(name string, set *streamSet) *benchCase {
	random := seeded(1)
	return &benchCase{name: name, servers: []*process{set.server}, round: func() (all []time.Duration, err error) {
		for end := time.Now().Add(b.round); len(all) == 0 || time.Now().Before(end); {
			times, err := b.deliver(set, b.corpus.body(random, marker+" "))
			if err != nil {
				return nil, err
			}
			all = append(all, times...)
		}
		return all, nil
	}}
}

// A streamSetup starts a server, and returns a function that opens the given number of streams on it.
type streamSetup func(name string, streams int) (set *streamSet, open func() error, err error)

func (b *bench) ntfyStreams(_ string, streams int) (*streamSet, func() error, error) {
	server, err := b.startNtfy()
	if err != nil {
		return nil, nil, err
	}
	conns, raw := make([]*rawClient, streams), b.newRawClient(server)
	for i := range conns {
		conns[i] = b.newRawClient(server)
	}
	set := &streamSet{server: server, post: func(body string) (time.Duration, error) {
		return raw.call("POST /project0", []byte(body), `"event":"message"`)
	}}
	// ntfy subscribes a stream just after it sends the response headers, so allow time for that.
	return set, func() error {
		if err := set.listen("GET /project0/sse", conns); err != nil {
			return err
		}
		return b.sleep(time.Second)
	}, nil
}

func (b *bench) aboardStreams(name string, streams int) (*streamSet, func() error, error) {
	crew, err := b.startWithAgents(name, 2+streams/streamsEach)
	if err != nil {
		return nil, nil, err
	}
	conns := make([]*rawClient, streams)
	for i := range conns {
		hand := crew[1+i/streamsEach]
		hand.hand = fmt.Sprint("hand", i%streamsEach)
		conns[i] = b.newRawClient(hand.node, hand.headers()...)
	}
	set := &streamSet{server: crew[0].node, post: b.rest(crew[0])}
	return set, func() error { return set.listen("GET /v1/stream?channels="+crew[0].Channel, conns) }, nil
}

func (b *bench) delivery() error {
	var cases []*benchCase
	for _, entry := range []struct {
		name    string
		start   streamSetup
		streams int
	}{
		{"ntfy", b.ntfyStreams, b.streams / 10},
		{"aboard", b.aboardStreams, b.streams / 10},
		{"ntfy", b.ntfyStreams, 1},
	} {
		set, open, err := entry.start("delivery", entry.streams)
		if err == nil {
			err = open()
		}
		if err != nil {
			return err
		}
		cases = append(cases, b.deliveries(fmt.Sprintf("%s, streams: %d", entry.name, entry.streams), set))
	}
	waiter, err := b.waiter()
	if err != nil {
		return err
	}
	f, err := b.compare("From post to delivery", append(cases, waiter)...)
	if err != nil {
		return err
	}
	b.atMost(fmt.Sprintf("p99 of delivery to %d streams ÷ ntfy's", b.streams/10), f[1].p99/f[0].p99, 0.9)
	// There is no target: ntfy sends a message before it stores it, and aboard only after the commit.
	b.report("p99 of delivery to a waiting inbox ÷ ntfy's to one stream", f[3].p99/f[2].p99)
	return nil
}

// waiter measures the time from a post until the tagged agent's long poll returns.
func (b *bench) waiter() (*benchCase, error) {
	crew, err := b.startWithAgents("delivery-inbox", 2)
	if err != nil {
		return nil, err
	}
	from := b.newRawClient(crew[0].node, crew[0].headers()...)
	to := b.newRawClient(crew[1].node, crew[1].headers()...)
	random := seeded(1)
	round := b.closedLoop(func() (time.Duration, error) {
		if err := to.send("POST /v1/inbox", []byte(`{"wait":30,"ack":true}`)); err != nil {
			return 0, err
		}
		time.Sleep(settleDelay)
		body := `{"body":"` + b.corpus.body(random, "@"+crew[1].Handle+" "+marker+" ") + `"}`
		began := time.Now()
		if err := from.send("POST /v1/channels/"+crew[0].Channel+"/messages", []byte(body)); err != nil {
			return 0, err
		}
		if err := to.receive(marker); err != nil {
			return 0, err
		}
		took := time.Since(began)
		return took, from.receive(`"since":`)
	})
	return &benchCase{name: "aboard, a waiting inbox", servers: []*process{crew[0].node}, round: round}, nil
}
