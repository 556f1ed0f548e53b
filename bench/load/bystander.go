package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"
)

const (
	bystanderPace    = 20 * time.Millisecond // half the default rate limit
	bystanderSamples = 400
	bystanderSpan    = bystanderSamples * bystanderPace
)

// heavyCase is work on one board that should not slow another.
type heavyCase struct {
	name, title string
	board       recipe
	openFiles   int
	work        func(*bench, *fixture, *heavyCaller) error
}

var ordinaryCase = heavyCase{name: "ordinary", title: "ordinary posting", board: plainBoard, work: (*bench).keepPosting}

var heavyCases = []heavyCase{
	{name: "globs", title: "glob questions that hang up", board: globBoard, work: (*bench).askAndHangUp},
	{name: "readers", title: "stalled readers", board: noteBoard, work: (*bench).stallReaders},
	{name: "hands", title: "new hands with many words waiting", board: backlogBoard, work: (*bench).keepStartingHands},
	{name: "holds", title: "a refused hand among many holds", board: holdBoard, work: (*bench).keepClaiming},
	{name: "everyone", title: "`@everyone` to a crowd", board: crowdBoard, work: (*bench).keepTaggingEveryone},
	{name: "redaction", title: "a large redaction", board: backlogBoard, work: (*bench).redactLeak},
	{name: "channels", title: "making channels among many", board: channelBoard, work: (*bench).makeLastChannels},
	{
		name: "connections", title: "idle connections past the file limit", board: plainBoard,
		openFiles: openFileLimit, work: (*bench).holdConnections,
	},
}

func caseNames() (names []string) {
	for _, c := range heavyCases {
		names = append(names, c.name)
	}
	return names
}

// experience is what a bystander met with during one case.
type experience struct {
	times    []time.Duration // sorted
	failed   int
	firstErr error
}

func (e experience) ms(q float64) float64 { return quantile(e.times, q).Seconds() * 1000 }

// bystander goes on after a case fails, so that the others are still measured.
func (b *bench) bystander() (failures error) {
	fmt.Printf("\n%-44s %8s %8s %8s %8s %7s %12s %8s\n",
		"A bystander beside", "samples", "p50 ms", "p99 ms", "max ms", "failed", "heavy calls", "refused")
	ordinary, err := b.beside(ordinaryCase)
	if err := cmp.Or(err, ordinary.firstErr); err != nil {
		return fmt.Errorf("%s: %w", ordinaryCase.title, err)
	}
	for _, c := range heavyCases {
		if !slices.Contains(b.cases, c.name) || b.ctx.Err() != nil {
			continue
		}
		e, err := b.beside(c)
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", c.name, err))
		}
		if len(e.times) == 0 {
			continue
		}
		b.atMost("Bystander's p99 ÷ that beside ordinary posting: "+c.title, e.ms(0.99)/ordinary.ms(0.99), 3)
		if e.failed > 0 {
			b.failLast(fmt.Sprint(e.failed, " of its requests failed"))
		} else if err != nil {
			b.failLast("the heavy work failed")
		}
	}
	return failures
}

// beside runs one case on its own node, which has the default rate limit. The error is the heavy work's.
func (b *bench) beside(c heavyCase) (e experience, err error) {
	err = b.scoped(func() error {
		f, err := b.open("bystander-"+c.name, c.board, nodeOptions{rateLimited: true, openFiles: c.openFiles})
		if err != nil {
			return err
		}
		call := b.postThenRead(f.bystander)
		// One call connects the bystander. More would have the server open files that it otherwise opens under load.
		if _, err := call(); err != nil {
			return err
		}
		worked, watched := make(chan struct{}), make(chan experience)
		go func() { watched <- b.watch(call, worked) }()
		heavy := &heavyCaller{ctx: b.ctx, end: time.Now().Add(bystanderSpan)}
		err = c.work(b, f, heavy)
		close(worked)
		e = <-watched
		fmt.Printf("  %-42s %8d %8.2f %8.2f %8.2f %7d %12d %8d\n", c.title,
			len(e.times), e.ms(0.5), e.ms(0.99), e.ms(1), e.failed, heavy.done.Load(), heavy.refused.Load())
		if e.firstErr != nil {
			fmt.Println("    The bystander's first failure:", e.firstErr)
		}
		if r := heavy.notable.Load(); r != nil {
			fmt.Printf("    A heavy call was %.200v\n", r)
		}
		return err
	})
	return e, err
}

// postThenRead alternates between a post and a read, which must have the latest post that was answered.
func (b *bench) postThenRead(a agent) step {
	raw, random := b.newRawClient(a.node, a.headers()...), seeded(1)
	path, turn, latest := "/v1/channels/"+a.Channel+"/messages", 0, ""
	return func() (took time.Duration, err error) {
		if turn++; turn%2 == 0 {
			took, err = raw.call("GET "+path+"?limit=10", nil, latest)
		} else {
			opening := fmt.Sprintf("turn %d ", turn)
			took, err = raw.call("POST "+path, []byte(`{"body":"`+b.corpus.body(random, opening)+`"}`), `"since":`)
			if err == nil {
				latest = opening
			}
		}
		if err != nil {
			raw.close() // The next call reconnects.
		}
		return took, err
	}
}

// watch calls at a steady pace, until it has enough samples and the heavy work is over.
func (b *bench) watch(call step, worked <-chan struct{}) (e experience) {
	pace := time.NewTicker(bystanderPace)
	defer pace.Stop()
	for over := false; !over || len(e.times) < bystanderSamples; {
		began := time.Now()
		_, err := call()
		took := time.Since(began)
		if err != nil {
			e.failed, e.firstErr = e.failed+1, cmp.Or(e.firstErr, err)
		}
		e.times = append(e.times, took)
		// The calls that fell due meanwhile would have waited too. Without them, a long stall would be one sample,
		// which a p99 leaves out.
		for wait := took - bystanderPace; wait >= bystanderPace; wait -= bystanderPace {
			e.times = append(e.times, wait)
		}
		if <-pace.C; b.ctx.Err() != nil {
			break
		}
		select {
		case <-worked:
			over = true
		default:
		}
	}
	slices.Sort(e.times)
	return e
}

var plainBoard = recipe{name: "agents", fill: func(b *bench, f *fixture) (err error) {
	f.crew, err = b.addAgents(f.node, f.owner, 2)
	return err
}}

func (b *bench) keepPosting(f *fixture, heavy *heavyCaller) error {
	post, write := b.rest(f.crew[0]), b.corpus.writer(0, f.crew[1].Handle)
	return heavy.repeat(func() (time.Duration, error) { return post(write()) })
}
