package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"aboard/internal/wire"
)

const (
	globQuestions = 6
	longPathSize  = 60_000
	hangUpAfter   = 200 * time.Millisecond
)

// globBoard has 40 held globs that nearly match at each position of a long path. They all overlap, so their two holders
// have different projects. Its one crew member has no project, and so is checked against both.
var globBoard = recipe{name: "globs", fill: func(b *bench, f *fixture) error {
	holders, err := b.addAgents(f.node, f.owner, 2)
	if err != nil {
		return err
	}
	for i, holder := range holders {
		var keys []string
		for k := range keysEach {
			keys = append(keys, fmt.Sprintf("path:*%sb%d*", strings.Repeat("a", 185), i*keysEach+k))
		}
		if _, err := holder.client().SetStatus(b.ctx, wire.SetStatus{Holds: keys}); err != nil {
			return err
		}
	}
	asker, err := b.addAgent(f.node, f.owner, "asker", "")
	f.crew = []agent{asker}
	return err
}}

// askAndHangUp asks who holds a very long path, several times at once, and does not wait for slow answers.
func (b *bench) askAndHangUp(f *fixture, heavy *heavyCaller) error {
	askers := make([]*rawClient, globQuestions)
	for i := range askers {
		askers[i] = b.newRawClient(f.node, f.crew[0].headers()...)
	}
	return parallel(len(askers), func(i int) error {
		raw := askers[i]
		defer raw.close()
		if err := raw.send("GET /v1/holds?path="+strings.Repeat("a", longPathSize), nil); err != nil {
			return err
		}
		if err := raw.conn.SetDeadline(time.Now().Add(hangUpAfter)); err != nil {
			return err
		}
		err := raw.receive(`"holds":[]`)
		if errors.Is(err, os.ErrDeadlineExceeded) {
			err = nil
		}
		return heavy.count(err)
	})
}
