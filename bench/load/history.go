package main

import (
	"fmt"
	"time"
)

// historyWork lists the calls whose cost must not grow with the board.
var historyWork = []struct {
	name string
	do   func(*boardClient, int) (time.Duration, error)
}{
	{"post", func(bc *boardClient, i int) (time.Duration, error) { return bc.post(i, "") }},
	{"since", func(bc *boardClient, i int) (time.Duration, error) { return bc.afterTag(i, "GET /v1/whoami", "") }},
	{"inbox", func(bc *boardClient, i int) (time.Duration, error) {
		return bc.afterTag(i, "POST /v1/inbox", `{"ack":true}`)
	}},
	{"newest page", func(bc *boardClient, i int) (time.Duration, error) {
		return bc.as(bc.Crew[i], "GET /v1/channels/"+bc.Crew[i].Channel+"/messages", "", `"body":`)
	}},
	{"channel list", func(bc *boardClient, i int) (time.Duration, error) {
		return bc.as(bc.Crew[i], "GET /v1/channels", "", `"name":"project99"`)
	}},
	{"since of a hand far behind", func(bc *boardClient, _ int) (time.Duration, error) {
		hand := bc.StaleAgents[bc.staleUsed%staleAgents]
		hand.hand = fmt.Sprint("hand", bc.staleUsed/staleAgents)
		bc.staleUsed++
		return bc.as(hand, "GET /v1/whoami", "", `"followed":{`)
	}},
}

// boardClient calls a filled board as any of its agents, on one connection.
type boardClient struct {
	*roster
	raw       *rawClient
	write     func(opening string) string
	iteration int
	staleUsed int
}

func (b *bench) newBoardClient(row string, size int) (*boardClient, error) {
	r, err := b.filled(row, size)
	if err != nil {
		return nil, err
	}
	random := seeded(1)
	write := func(opening string) string { return b.corpus.body(random, opening) }
	return &boardClient{roster: r, raw: b.newRawClient(r.Crew[0].node), write: write}, nil
}

func (bc *boardClient) as(a agent, route, body, want string) (time.Duration, error) {
	bc.raw.become(a)
	return bc.raw.call(route, []byte(body), want)
}

func (bc *boardClient) post(i int, opening string) (time.Duration, error) {
	return bc.as(bc.Crew[i], "POST /v1/channels/"+bc.Crew[i].Channel+"/messages",
		`{"body":"`+bc.write(opening)+`"}`, `"since":`)
}

// afterTag times a call that must carry the word which was just posted to its caller.
func (bc *boardClient) afterTag(i int, route, body string) (time.Duration, error) {
	to := bc.Crew[nextInProject(i)]
	opening := fmt.Sprintf("@%s turn %d ", to.Handle, bc.iteration)
	if _, err := bc.post(i, opening); err != nil {
		return 0, err
	}
	return bc.as(to, route, body, opening)
}

// benchCase calls as each agent in rotation.
func (bc *boardClient) benchCase(name string, calls int, do func(*boardClient, int) (time.Duration, error)) *benchCase {
	round := repeat(calls, func() (time.Duration, error) {
		bc.iteration++
		return do(bc, bc.iteration%crewSize)
	})
	return &benchCase{name: name, servers: []*process{bc.Crew[0].node}, round: round}
}

func (b *bench) history() error {
	small, err := b.newBoardClient("history", max(b.messages/100, 10_000))
	if err != nil {
		return err
	}
	large, err := b.newBoardClient("history", b.messages)
	if err != nil {
		return err
	}
	// A stale hand catches up at its first call, so each can be measured only once.
	calls := min(150, staleAgents*handsEach/(b.rounds+1))
	var cases []*benchCase
	for _, work := range historyWork {
		cases = append(cases, small.benchCase(work.name+", small", calls, work.do),
			large.benchCase(work.name+", large", calls, work.do))
	}
	f, err := b.compare(fmt.Sprintf("One client, %d messages against %d", b.messages, max(b.messages/100, 10_000)),
		cases...)
	if err != nil {
		return err
	}
	for i, work := range historyWork {
		b.atMost("Time on the large board ÷ the small: "+work.name, f[2*i+1].p50/f[2*i].p50, 1.5)
	}
	return nil
}
