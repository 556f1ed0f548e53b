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
	// settle lets a wait reach the server, and the last post's answer leave it.
	settle = 3 * time.Millisecond
)

// audience is streams that are open, and a way to post to them all.
type audience struct {
	server   *process
	size     int
	post     func(body string) (time.Duration, error)
	arrivals chan time.Time
}

// listen opens the streams. Each notes the time at which it reads a marked message.
func (a *audience) listen(route string, lines []*line) error {
	a.size, a.arrivals = len(lines), make(chan time.Time, len(lines))
	return together(len(lines), func(i int) error {
		l := lines[i]
		if err := l.send(route, nil); err != nil {
			return err
		}
		res, err := http.ReadResponse(l.in, nil) //nolint:bodyclose // It ends with its connection.
		if err != nil {
			return err
		}
		if res.StatusCode != http.StatusOK {
			return fmt.Errorf("%s: %s", route, res.Status)
		}
		go func() {
			for {
				// An event is one line within a chunk, so the chunks need no decoding.
				text, err := l.in.ReadBytes('\n')
				if err != nil {
					return
				}
				if bytes.Contains(text, []byte(marker)) {
					a.arrivals <- time.Now()
				}
			}
		}()
		return l.conn.SetDeadline(time.Time{})
	})
}

// deliver posts once, and gives the time that it took to reach each stream.
func (b *bench) deliver(a *audience, body string) (times []time.Duration, err error) {
	began, late := time.Now(), time.After(patience)
	if _, err := a.post(body); err != nil {
		return nil, err
	}
	for len(times) < a.size {
		select {
		case at := <-a.arrivals:
			times = append(times, at.Sub(began))
		case <-late:
			return nil, fmt.Errorf("a post reached %d of %d streams", len(times), a.size)
		}
	}
	return times, b.pause(settle)
}

func (b *bench) deliveries(name string, a *audience) *contender {
	random := seeded(1)
	return &contender{name: name, servers: []*process{a.server}, round: func() (all []time.Duration, err error) {
		for end := time.Now().Add(b.round); len(all) == 0 || time.Now().Before(end); {
			times, err := b.deliver(a, b.text.body(random, marker+" "))
			if err != nil {
				return nil, err
			}
			all = append(all, times...)
		}
		return all, nil
	}}
}

// An opener starts a server, and gives the function that opens so many streams on it.
type opener func(name string, streams int) (a *audience, open func() error, err error)

func (b *bench) ntfyAudience(_ string, streams int) (*audience, func() error, error) {
	server, err := b.startNtfy()
	if err != nil {
		return nil, nil, err
	}
	lines, l := make([]*line, streams), b.line(server)
	for i := range lines {
		lines[i] = b.line(server)
	}
	a := &audience{server: server, post: func(body string) (time.Duration, error) {
		return l.call("POST /project0", []byte(body), `"event":"message"`)
	}}
	// It subscribes a stream just after it has answered it.
	return a, func() error {
		if err := a.listen("GET /project0/sse", lines); err != nil {
			return err
		}
		return b.pause(time.Second)
	}, nil
}

func (b *bench) aboardAudience(name string, streams int) (*audience, func() error, error) {
	crew, err := b.newCrew(name, 2+streams/streamsEach)
	if err != nil {
		return nil, nil, err
	}
	lines := make([]*line, streams)
	for i := range lines {
		hand := crew[1+i/streamsEach]
		hand.hand = fmt.Sprint("hand", i%streamsEach)
		lines[i] = b.line(hand.node, hand.headers()...)
	}
	a := &audience{server: crew[0].node, post: b.rest(crew[0])}
	return a, func() error { return a.listen("GET /v1/stream?channels="+crew[0].Channel, lines) }, nil
}

func (b *bench) delivery() error {
	var field []*contender
	for _, entry := range []struct {
		name    string
		start   opener
		streams int
	}{{"ntfy", b.ntfyAudience, b.streams / 10}, {"aboard", b.aboardAudience, b.streams / 10}, {"ntfy", b.ntfyAudience, 1}} {
		a, open, err := entry.start("delivery", entry.streams)
		if err == nil {
			err = open()
		}
		if err != nil {
			return err
		}
		field = append(field, b.deliveries(fmt.Sprintf("%s, streams: %d", entry.name, entry.streams), a))
	}
	waiter, err := b.waiter()
	if err != nil {
		return err
	}
	f, err := b.race("From post to delivery", append(field, waiter)...)
	if err != nil {
		return err
	}
	b.atMost(fmt.Sprintf("p99 of delivery to %d streams ÷ ntfy's", b.streams/10), f[1].p99/f[0].p99, 1)
	// There is no target: ntfy sends a message before it stores it, and aboard only after the commit.
	b.report("p99 of delivery to a waiting inbox ÷ ntfy's to one stream", f[3].p99/f[2].p99)
	return nil
}

// waiter times a word from its post to the end of the wait of the agent that it tags.
func (b *bench) waiter() (*contender, error) {
	crew, err := b.newCrew("delivery-inbox", 2)
	if err != nil {
		return nil, err
	}
	from, to, random := b.line(crew[0].node, crew[0].headers()...), b.line(crew[1].node, crew[1].headers()...), seeded(1)
	return &contender{name: "aboard, a waiting inbox", servers: []*process{crew[0].node}, round: b.flatOut(func() (time.Duration, error) {
		if err := to.send("POST /v1/inbox", []byte(`{"wait":30,"ack":true}`)); err != nil {
			return 0, err
		}
		time.Sleep(settle)
		body := `{"body":"` + b.text.body(random, "@"+crew[1].Handle+" "+marker+" ") + `"}`
		began := time.Now()
		if err := from.send("POST /v1/channels/"+crew[0].Channel+"/messages", []byte(body)); err != nil {
			return 0, err
		}
		if err := to.receive(marker); err != nil {
			return 0, err
		}
		took := time.Since(began)
		return took, from.receive(`"since":`)
	})}, nil
}
