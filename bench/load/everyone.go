package main

import (
	"fmt"
	"slices"
	"time"

	"aboard/internal/wire"
)

const (
	everyonePosts = 48
	everyoneTimed = 5
)

// crowdBoard has many agents. Its crew is the first and the last of them.
var crowdBoard = recipe{name: "a crowd", size: 2000, fill: func(b *bench, f *fixture) (err error) {
	first, err := b.addAgent(f.node, f.owner, "crier", "project")
	if err != nil {
		return err
	}
	var last agent
	for i := range f.size {
		if last, err = b.addAgent(f.node, f.owner, fmt.Sprint("agent", i), fmt.Sprint("project", i%20)); err != nil {
			return err
		}
	}
	f.crew = []agent{first, last}
	return nil
}}

func (b *bench) tagEveryone(f *fixture) step {
	raw, random := b.newRawClient(f.node, f.crew[0].headers()...), seeded(1)
	return func() (time.Duration, error) {
		body := `{"body":"` + b.corpus.body(random, "@everyone ") + `"}`
		return raw.call("POST /v1/channels/all-hands/messages", []byte(body), `"addressed":[{`)
	}
}

// checkHeard checks that each post is waiting for the last agent of the crowd.
func (b *bench) checkHeard(f *fixture, posts int) error {
	inbox, err := f.crew[1].client().Inbox(b.ctx, wire.InboxQuery{})
	if err == nil && inbox.Waiting != posts {
		err = fmt.Errorf("%d of %d posts to everyone are waiting for %s", inbox.Waiting, posts, f.crew[1].Handle)
	}
	return err
}

func (b *bench) keepTaggingEveryone(f *fixture, heavy *heavyCaller) error {
	if err := heavy.repeat(b.tagEveryone(f)); err != nil {
		return err
	}
	return b.checkHeard(f, int(heavy.done.Load()))
}

// crier is one copy of the crowd's board, with the cost of each post to everyone there.
type crier struct {
	*fixture
	post      step
	ms, bytes []float64
}

func (b *bench) cry(c *crier) error {
	before := c.node.written()
	took, err := c.post()
	if err != nil {
		return err
	}
	// What the server writes just after its answer belongs to this post too.
	err = b.sleep(50 * time.Millisecond)
	c.ms, c.bytes = append(c.ms, took.Seconds()*1000), append(c.bytes, c.node.written()-before)
	return err
}

// everyoneGrowth alternates between the first few posts on one copy of the board and the last few on another.
func (b *bench) everyoneGrowth() error {
	var early, late crier
	for name, c := range map[string]*crier{"early": &early, "late": &late} {
		f, err := b.open("hands-everyone-"+name, crowdBoard, nodeOptions{})
		if err != nil {
			return err
		}
		c.fixture, c.post = f, b.tagEveryone(f)
		// A plain post loads the board, which would otherwise count against the first few.
		if _, err := b.rest(f.crew[0])("Good morning."); err != nil {
			return err
		}
	}
	order := slices.Concat(slices.Repeat([]*crier{&late}, everyonePosts-everyoneTimed),
		slices.Repeat([]*crier{&early, &late}, everyoneTimed))
	for _, c := range order {
		if err := b.cry(c); err != nil {
			return err
		}
	}
	median := func(all []float64) float64 {
		return quantile(slices.Sorted(slices.Values(all[len(all)-everyoneTimed:])), 0.5)
	}
	fmt.Printf("\n%-44s %9s %12s\n", fmt.Sprintf("`@everyone` to %d agents", late.size), "p50 ms", "MB written")
	for _, c := range []*crier{&early, &late} {
		if err := b.checkHeard(c.fixture, len(c.ms)); err != nil {
			return err
		}
		posts := fmt.Sprintf("posts %d to %d", len(c.ms)-everyoneTimed+1, len(c.ms))
		fmt.Printf("  %-42s %9.2f %12.2f\n", posts, median(c.ms), median(c.bytes)/1e6)
	}
	what := fmt.Sprintf("the %dth `@everyone` to %d agents ÷ the first few", everyonePosts, late.size)
	b.atMost("Time of "+what, median(late.ms)/median(early.ms), growthTarget)
	if median(early.bytes) > 0 {
		b.atMost("Bytes written for "+what, median(late.bytes)/median(early.bytes), growthTarget)
	}
	return nil
}
