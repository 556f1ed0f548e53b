package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"aboard/internal/wire"
)

const (
	keysEach    = 20 // the most that a status can hold
	holdingCrew = 10
)

// holdBoard has hands of one project, which each hold a file in each of 20 directories. Its first agent holds nothing.
var holdBoard = recipe{name: "holds", size: 5000, fill: func(b *bench, f *fixture) error {
	for i := range 1 + holdingCrew {
		a, err := b.addAgent(f.node, f.owner, fmt.Sprint("agent", i), "project")
		if err != nil {
			return err
		}
		f.crew = append(f.crew, a)
	}
	for n := range f.size / keysEach {
		holder := f.crew[1+n%holdingCrew].withHand(fmt.Sprint("hand", n)).client()
		holder.SinceOff = true
		status := wire.SetStatus{Holds: inEachDirectory(fmt.Sprintf("file%d.go", n)), TTL: new(86_400)}
		if _, err := holder.SetStatus(b.ctx, status); err != nil {
			return err
		}
	}
	return nil
}}

func inEachDirectory(file string) (keys []string) {
	for i := range keysEach {
		keys = append(keys, fmt.Sprintf("path:dir%d/%s", i, file))
	}
	return keys
}

// refusedHand returns the two calls of a hand that wants all the directories: its claim, which must be refused, and a
// whoami.
func (b *bench) refusedHand(f *fixture) (claim, whoami step) {
	raw := b.newRawClient(f.node, f.crew[0].headers()...)
	body, _ := json.Marshal(wire.SetStatus{Holds: inEachDirectory("")}) // Strings always marshal.
	claim = func() (time.Duration, error) {
		began := time.Now()
		_, err := raw.call("PUT /v1/status", body, "")
		took := time.Since(began)
		if err == nil {
			return 0, errors.New("a hand was given directories in which others hold files")
		}
		if r, ok := errors.AsType[*refusal](err); ok && strings.Contains(r.body, `"conflicts":[{`) {
			return took, nil
		}
		return 0, err
	}
	return claim, func() (time.Duration, error) { return raw.call("GET /v1/whoami", nil, `"since":`) }
}

func (b *bench) keepClaiming(f *fixture, heavy *heavyCaller) error {
	return heavy.repeat(b.refusedHand(f))
}

// claimThenWhoami times a refused claim together with the whoami that follows it.
func (b *bench) claimThenWhoami(f *fixture) (step, error) {
	claim, whoami := b.refusedHand(f)
	return func() (time.Duration, error) {
		first, err := claim()
		if err != nil {
			return 0, err
		}
		second, err := whoami()
		return first + second, err
	}, nil
}
