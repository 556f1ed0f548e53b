package main

import (
	"fmt"
	"os/exec"
	"regexp"

	"aboard/internal/client"
	"aboard/internal/wire"
)

var signInCode = regexp.MustCompile(`#code=(\w+)`)

// agent is one hand of an agent, and the node that it calls.
type agent struct {
	Handle, Channel, Token string

	hand string
	node *process
}

func (a agent) headers() []string {
	return []string{"Authorization: Bearer " + a.Token, wire.HeaderHand + ": " + a.hand}
}

func (a agent) withHand(name string) agent {
	a.hand = name
	return a
}

func (a agent) client() *client.Client {
	return &client.Client{URL: a.node.url(), Credential: a.Token, Hand: a.hand}
}

// signIn trades a sign-in code for a session.
func (b *bench) signIn(node *process, code string) (*client.Client, error) {
	signedIn, err := client.New(node.url(), "").Verify(b.ctx, code)
	if err != nil {
		return nil, err
	}
	return client.New(node.url(), signedIn.Session), nil
}

// anotherOwner signs a person up, with a board of their own.
func (b *bench) anotherOwner(node *process, s store, n int) (*client.Client, error) {
	cmd := exec.CommandContext(b.ctx, b.aboard, "admin", "link", "--email", fmt.Sprintf("owner%d@example.test", n))
	cmd.Env = []string{"HOME=" + b.dir, "ABOARD_DATA=" + s.data, "ABOARD_DATABASE=" + s.database}
	out, err := cmd.CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("admin link: %w: %s", err, out)
	}
	code := signInCode.FindSubmatch(out)
	if code == nil {
		return nil, fmt.Errorf("no sign-in link in: %s", out)
	}
	return b.signIn(node, string(code[1]))
}

// addAgents adds agents that each have their own channel and an empty inbox.
func (b *bench) addAgents(node *process, owner *client.Client, count int) ([]agent, error) {
	var crew []agent
	for i := range count {
		a, err := b.addAgent(node, owner, fmt.Sprint("agent", i), fmt.Sprint("project", i))
		if err != nil {
			return nil, err
		}
		crew = append(crew, a)
	}
	return crew, nil
}

// addAgent adds an agent with an empty inbox. With no project, it has no channel.
func (b *bench) addAgent(node *process, owner *client.Client, handle, project string) (agent, error) {
	boarded, err := owner.BoardAgent(b.ctx, wire.NewAgent{Handle: handle, Project: project})
	if err != nil {
		return agent{}, err
	}
	a := agent{Handle: boarded.Actor.Handle, Token: boarded.Token, hand: "main", node: node}
	if project != "" {
		a.Channel = boarded.Subject.Channel
	}
	_, err = b.ackAll(a)
	return a, err
}

// startWithAgents starts a node on SQLite, and boards agents there.
func (b *bench) startWithAgents(name string, count int) ([]agent, error) {
	node, err := b.startAboard(name, store{})
	if err != nil {
		return nil, err
	}
	owner, err := b.signIn(node, node.code)
	if err != nil {
		return nil, err
	}
	return b.addAgents(node, owner, count)
}

// ackAll empties an inbox, and counts what was in it.
func (b *bench) ackAll(a agent) (words int, err error) {
	for {
		inbox, err := a.client().Inbox(b.ctx, wire.InboxQuery{Ack: true, Limit: new(200)})
		if err != nil {
			return 0, err
		}
		if words += len(inbox.Items); !inbox.More {
			return words, nil
		}
	}
}
