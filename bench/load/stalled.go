package main

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"aboard/internal/client"
)

const (
	stalledReaders  = 60
	notes, noteSize = 200, 64_000
	receiveBuffer   = 4096
)

// noteBoard has the largest page that the board-memory API can give, and an agent for each reader.
var noteBoard = recipe{name: "notes", fill: func(b *bench, f *fixture) (err error) {
	if f.crew, err = b.addAgents(f.node, f.owner, stalledReaders); err != nil {
		return err
	}
	path, err := b.notesPath(f)
	if err != nil {
		return err
	}
	raw, random := b.newRawClient(f.node, f.crew[0].headers()...), seeded(1)
	for range notes {
		// The server trims white space at either end.
		text := "<" + strings.Repeat(b.corpus.body(random, ""), noteSize/bodySize)[2:] + ">"
		body := `{"allow_secret":true,"content":"` + text + `"}`
		if _, err := raw.call("POST "+path, []byte(body), `"is_chat":false`); err != nil {
			return err
		}
	}
	return b.catchUpSearch(f.crew[0])
}}

func (b *bench) notesPath(f *fixture) (string, error) {
	me, err := f.owner.Whoami(b.ctx, false)
	if err != nil {
		return "", err
	}
	return "/api/v1/boards/" + me.Board.ID + "/memory", nil
}

// stallReaders has each agent ask for the page, and read nothing until the time is up. Then it checks how each answer
// begins, and hangs up.
func (b *bench) stallReaders(f *fixture, heavy *heavyCaller) error {
	path, err := b.notesPath(f)
	if err != nil {
		return err
	}
	readers := make([]*rawClient, len(f.crew))
	for i, a := range f.crew {
		readers[i] = b.newRawClient(f.node, a.headers()...)
	}
	return parallel(len(readers), func(i int) error {
		raw := readers[i]
		defer raw.close()
		if err := raw.connect(); err != nil {
			return err
		}
		if err := raw.conn.(*net.TCPConn).SetReadBuffer(receiveBuffer); err != nil {
			return err
		}
		if err := raw.send("GET "+path+"?is_chat=false", nil); err != nil {
			return err
		}
		if err := b.sleep(time.Until(heavy.end)); err != nil {
			return err
		}
		if err := raw.conn.SetDeadline(time.Now().Add(hangUpAfter)); err != nil {
			return err
		}
		res, err := http.ReadResponse(raw.in, nil) //nolint:bodyclose // Closing it would read it.
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return nil // The server is making this reader wait its turn.
		}
		if err == nil && res.StatusCode != http.StatusOK {
			err = &refusal{res.StatusCode, res.Status}
		}
		return heavy.count(err)
	})
}

func (b *bench) stalled() error {
	f, err := b.open("stalled", noteBoard, nodeOptions{rateLimited: true})
	if err != nil {
		return err
	}
	before, err := f.node.resident()
	if err != nil {
		return err
	}
	heavy := &heavyCaller{ctx: b.ctx, end: time.Now().Add(bystanderSpan)}
	peak, err := peakResident(f.node, func() error { return b.stallReaders(f, heavy) })
	if err != nil {
		return err
	}
	fmt.Printf("\n%d stalled readers, %d answered and %d refused: %.1f MB resident before, %.1f at the peak\n",
		stalledReaders, heavy.done.Load(), heavy.refused.Load(), before/1e6, peak/1e6)
	if heavy.done.Load() == 0 {
		return errors.New("no reader was given the start of the page")
	}
	b.atMost(fmt.Sprintf("MB of growth in peak memory with %d stalled readers", stalledReaders), (peak-before)/1e6, 100)
	return b.readNotes(f)
}

// peakResident samples a process's resident bytes while work runs.
func peakResident(p *process, work func() error) (peak float64, err error) {
	done := make(chan error, 1)
	go func() { done <- work() }()
	for {
		now, err := p.resident()
		if err != nil {
			return 0, errors.Join(err, <-done)
		}
		peak = max(peak, now)
		select {
		case err := <-done:
			return peak, err
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// readNotes checks that a client that does read gets every note whole.
func (b *bench) readNotes(f *fixture) error {
	path, err := b.notesPath(f)
	if err != nil {
		return err
	}
	reader := f.crew[0].client()
	reader.RetryFor = timeout
	for got := 0; got < notes; {
		page, err := client.Do[struct{ Items []struct{ Content string } }](b.ctx, reader, client.Request{
			Method: "GET", Path: path, Query: map[string][]string{"is_chat": {"false"}, "offset": {fmt.Sprint(got)}},
		})
		if err != nil {
			return err
		}
		if len(page.Items) == 0 {
			return fmt.Errorf("%d of %d notes came back", got, notes)
		}
		for _, item := range page.Items {
			if got++; len(item.Content) != noteSize {
				return fmt.Errorf("a note of %d bytes came back with %d", noteSize, len(item.Content))
			}
		}
	}
	return nil
}
