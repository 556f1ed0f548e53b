package main

import (
	"fmt"
	"os/exec"
	"slices"
	"time"

	"aboard/internal/client"
	"aboard/internal/wire"
)

const (
	clients   = 32
	tagEvery  = 5
	postTitle = "Posts by 32 clients"
)

// postFactory returns a function that posts in an agent's channel, over REST or MCP.
type postFactory func(agent) func(body string) (time.Duration, error)

func (b *bench) rest(a agent) func(string) (time.Duration, error) {
	raw, route := b.newRawClient(a.node, a.headers()...), "POST /v1/channels/"+a.Channel+"/messages"
	return func(body string) (time.Duration, error) {
		return raw.call(route, []byte(`{"body":"`+body+`"}`), `"since":`)
	}
}

func (b *bench) mcp(a agent) func(string) (time.Duration, error) {
	raw := b.newRawClient(a.node,
		append(a.headers(), "Accept: application/json, text/event-stream", "MCP-Protocol-Version: 2025-11-25")...)
	id := 0
	return func(body string) (time.Duration, error) {
		id++
		const call = `{"jsonrpc":"2.0","id":%d,"method":"tools/call",` +
			`"params":{"name":"post","arguments":{"channel":"%s","body":"%s"}}}`
		return raw.call("POST /mcp", fmt.Appendf(nil, call, id, a.Channel, body), `\"since\":`)
	}
}

func (b *bench) posts() error {
	ntfy, err := b.ntfyPosters()
	if err != nil {
		return err
	}
	overREST, err := b.startWithAgents("post-rest", clients)
	if err != nil {
		return err
	}
	overMCP, err := b.startWithAgents("post-mcp", clients)
	if err != nil {
		return err
	}
	bare, err := b.barePosters()
	if err != nil {
		return err
	}
	cases := []*benchCase{
		ntfy, b.posters("aboard, REST", b.rest, overREST), b.posters("aboard, MCP", b.mcp, overMCP), bare,
	}
	if _, err := exec.LookPath(b.nats); err != nil {
		fmt.Println("\nNATS is left out:", err)
	} else {
		nats, err := b.natsPosters()
		if err != nil {
			return err
		}
		cases = append(cases, nats)
	}
	f, err := b.compare(postTitle, cases...)
	if err != nil {
		return err
	}
	b.atLeast("Posts a second ÷ ntfy's", f[1].rate/f[0].rate, 2.5)
	b.atMost("p99 of a post ÷ ntfy's", f[1].p99/f[0].p99, 1)
	b.report("Posts a second, MCP ÷ REST", f[2].rate/f[1].rate)
	return nil
}

func (b *bench) postgres() error {
	if b.database == "" {
		fmt.Println("\nPostgreSQL is left out: give -database")
		return nil
	}
	ntfy, err := b.ntfyPosters()
	if err != nil {
		return err
	}
	cases := []*benchCase{ntfy}
	for _, shape := range []struct {
		name          string
		nodes, boards int
	}{{"one node", 1, 1}, {"two nodes", 2, 1}, {"one node, eight boards", 1, 8}} {
		crews, err := b.postgresCrews(shape.nodes, shape.boards)
		if err != nil {
			return err
		}
		cases = append(cases, b.posters("aboard, "+shape.name, b.rest, crews...))
	}
	f, err := b.compare(postTitle+", on PostgreSQL", cases...)
	if err != nil {
		return err
	}
	b.atLeast("Posts a second on PostgreSQL ÷ ntfy's", f[1].rate/f[0].rate, 1)
	b.atLeast("Posts a second on one board, two nodes ÷ one", f[2].rate/f[1].rate, 0.8)
	return nil
}

// postgresCrews divides the clients among boards and nodes.
func (b *bench) postgresCrews(nodes, boards int) (crews [][]agent, err error) {
	s, err := b.newSchema()
	if err != nil {
		return nil, err
	}
	servers := make([]*process, nodes)
	for i := range servers {
		servers[i], err = b.startAboard(fmt.Sprintf("postgres-%d-boards-node-%d-of-%d", boards, i+1, nodes), s)
		if err != nil {
			return nil, err
		}
	}
	for n := range boards {
		owner, err := b.anotherOwner(servers[0], s, n)
		if err != nil {
			return nil, err
		}
		crew, err := b.addAgents(servers[0], owner, clients/boards)
		if err != nil {
			return nil, err
		}
		for i := range crew {
			crew[i].node = servers[i%nodes]
		}
		crews = append(crews, crew)
	}
	return crews, nil
}

// poster is an agent that posts in its own channel, and tags the next of its crew.
type poster struct {
	agent
	tags *poster
	// Counts of the posts sent, of those found in the channel, and of the tags found in the inbox.
	sent, stored, delivered int
	seq                     int64
}

func (b *bench) posters(name string, newPost postFactory, crews ...[]agent) *benchCase {
	c := &benchCase{name: name}
	var all []*poster
	var steps []step
	for _, crew := range crews {
		posters := make([]poster, len(crew))
		for i, a := range crew {
			p := &posters[i]
			p.agent, p.tags = a, &posters[(i+1)%len(crew)]
			post, write := newPost(a), b.corpus.writer(len(all), crew[(i+1)%len(crew)].Handle)
			all, steps = append(all, p), append(steps, func() (time.Duration, error) { p.sent++; return post(write()) })
			if !slices.Contains(c.servers, a.node) {
				c.servers = append(c.servers, a.node)
			}
		}
	}
	// The server defers indexing during a burst. A search forces it, so the round includes that cost.
	c.round = func() ([]time.Duration, error) {
		times, err := b.closedLoop(steps...)()
		for _, crew := range crews {
			if err == nil {
				_, err = crew[0].client().Search(b.ctx, wire.SearchQuery{Q: "handoff"})
			}
		}
		return times, err
	}
	c.verify = func(int) error {
		for _, p := range all {
			if err := b.readBack(p); err != nil {
				return err
			}
		}
		return nil
	}
	return c
}

// readBack checks that each post is in its channel, and each tag in an inbox, which it empties.
func (b *bench) readBack(p *poster) error {
	for more := true; more; {
		page, err := client.Do[wire.Page](b.ctx, p.client(), client.Request{
			Method: "GET",
			Path:   client.Path("channels", p.Channel, "messages"),
			Query:  map[string][]string{"after": {fmt.Sprint(p.seq)}, "limit": {"200"}},
		})
		if err != nil {
			return err
		}
		for _, m := range page.Messages {
			p.stored, p.seq = p.stored+1, m.Seq
		}
		more = page.More
	}
	words, err := b.ackAll(p.tags.agent)
	if p.delivered += words; err == nil && (p.stored != p.sent || p.delivered != p.sent/tagEvery) {
		err = fmt.Errorf("%s sent %d posts with %d tags, but %d were stored and %d arrived", p.Handle, p.sent,
			p.sent/tagEvery, p.stored, p.delivered)
	}
	return err
}
