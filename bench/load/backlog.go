package main

import (
	"bytes"
	"fmt"
	"time"

	"aboard/internal/wire"
)

const (
	leakedText  = "correct-horse-battery"
	handsAtOnce = 20
)

// backlogBoard has five messages for each word that waits for its first agent. Each of those words has the leaked text.
var backlogBoard = recipe{name: "waiting words", size: 20_000, fill: func(b *bench, f *fixture) (err error) {
	if f.crew, err = b.addAgents(f.node, f.owner, 1+clients); err != nil {
		return err
	}
	const connections = 4 * clients // The more posts share a commit, the sooner the board is full.
	raws := make([]*rawClient, connections)
	for i := range raws {
		raws[i] = b.newRawClient(f.node, append(f.crew[1+i%clients].headers(), "X-Aboard-Since: off")...)
	}
	tagged := f.crew[0].Handle
	err = parallel(connections, func(i int) error {
		route, random := "POST /v1/channels/"+f.crew[1+i%clients].Channel+"/messages", seeded(i)
		for n := i; n < tagEvery*f.size; n += connections {
			opening, want := "", `"addressed":[]`
			if n%tagEvery == 0 {
				opening, want = "@"+tagged+" "+leakedText+" ", `"addressed":[{`
			}
			body := `{"allowSecret":true,"body":"` + b.corpus.body(random, opening) + `"}`
			if _, err := raws[i].call(route, []byte(body), want); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return b.catchUpSearch(f.crew[1])
}}

// catchUpSearch forces the indexing that a burst defers, so that it does not fall in a measurement.
func (b *bench) catchUpSearch(a agent) error {
	if _, err := a.client().Search(b.ctx, wire.SearchQuery{Q: "handoff"}); err != nil {
		return err
	}
	_, err := a.client().Recall(b.ctx, wire.RecallQuery{Q: "handoff"})
	return err
}

// newHands returns a step that makes the first call of another hand, which must be told of the waiting words.
func (b *bench) newHands(f *fixture, prefix string) step {
	raw, n := b.newRawClient(f.node), 0
	return func() (time.Duration, error) {
		n++
		raw.become(f.crew[0].withHand(fmt.Sprint(prefix, "-", n)))
		took, err := raw.call("GET /v1/whoami", nil, leakedText)
		if err == nil && bytes.Contains(raw.answer.Bytes(), []byte(`"waiting":0`)) {
			err = fmt.Errorf("a new hand has none of %d words waiting", f.size)
		}
		return took, err
	}
}

func (b *bench) keepStartingHands(f *fixture, heavy *heavyCaller) error {
	var calls []step
	for i := range handsAtOnce {
		calls = append(calls, b.newHands(f, fmt.Sprint("hand", i)))
	}
	return heavy.volleys(time.Second, calls)
}

// redactLeak has the owner redact the text, and checks that every copy was masked.
func (b *bench) redactLeak(f *fixture, heavy *heavyCaller) error {
	raw := b.newRawClient(f.node, "Authorization: Bearer "+f.owner.Credential)
	body, want := `{"text":"`+leakedText+`"}`, fmt.Sprintf(`"messages":%d,`, f.size)
	_, err := raw.call("POST /v1/redactions", []byte(body), want)
	if err != nil {
		return heavy.count(err)
	}
	_, err = raw.call("GET /v1/channels/"+f.crew[1].Channel+"/messages", nil, "[redacted]")
	if err == nil && bytes.Contains(raw.answer.Bytes(), []byte(leakedText)) {
		err = fmt.Errorf("#%s still has the redacted text", f.crew[1].Channel)
	}
	return heavy.count(err)
}
