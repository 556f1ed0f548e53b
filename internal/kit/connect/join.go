package connect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"
	"time"

	"aboard/internal/client"
	"aboard/internal/fault"
	"aboard/internal/handle"
	"aboard/internal/kit/repo"
	"aboard/internal/kit/saved"
	"aboard/internal/wire"
)

const mostTries = 10

// ErrNoKey means that a join is needed and there is no boarding key for it.
var ErrNoKey = errors.New("give the boarding key with --key or ABOARD_KEY; " +
	"the server printed it at its first start, and `aboard admin key mint` makes a new one")

// Boarding is a join whose token is saved for a client in a repository.
type Boarding struct {
	wire.Join
	URL, Key string
	Client   string
	Repo     repo.Repo
	// AnyHandle takes the suggested handle if the one asked for is taken.
	AnyHandle bool
	// Echo is given the board's answer as it came.
	Echo func([]byte)

	// derived is set if the handle is made from the project, and settled if the project is not to be changed.
	derived, settled bool
}

// Named fills in the handle and the project, where they are empty.
//
// The project is that of the checkout's other agents, or else the repository's name.
// The board may yet correct it, since it knows what other clones are called.
func (b Boarding) Named(ctx context.Context) Boarding {
	// An agent that is taken over keeps its project.
	if b.Rejoin && b.Handle != "" {
		return b
	}
	// A handle that names its own project keeps it, even if it has to take a number.
	b.Project = cmp.Or(b.Project, handle.Project(handle.FoldActor(b.Handle), nil))
	if b.Project == "" {
		origin := b.Repo.Origin(ctx)
		b.Origin, b.Project = saved.Name(origin), b.siblingsProject(ctx)
		b.settled = b.Project != ""
		// A name with no Latin letter has no slug.
		b.Project = cmp.Or(b.Project, handle.Slug(path.Base(origin)), "repo-"+b.Origin[:6])
	}
	b.derived = b.Handle == ""
	if b.derived {
		b.Handle = handle.Slug(b.Client + "-" + b.Project)
	}
	return b
}

func (b Boarding) siblingsProject(ctx context.Context) string {
	address, _ := b.Address()
	agents, _ := saved.Agents(b.Repo)
	for _, agent := range agents {
		if agent.URL != address || strings.HasPrefix(agent.Client, saved.Shell) {
			continue
		}
		if who, err := Probe(ctx, address, agent.Token); err == nil && who.Actor.Project != "" {
			return who.Actor.Project
		}
	}
	return ""
}

// Address gives the board to join: the one named, or else the one that this repository's agents are on.
func (b Boarding) Address() (string, error) {
	known := DefaultURL
	agents, _ := saved.Agents(b.Repo)
	for i, agent := range agents {
		if i == 0 || agent.Client == b.Client {
			known = agent.URL
		}
	}
	return CleanURL(cmp.Or(b.URL, Env("ABOARD_URL"), known))
}

// Board joins, and saves the token.
func (b Boarding) Board(ctx context.Context) (*wire.Joined, saved.Credential, error) {
	credential := saved.Credential{Client: b.Client, Repository: b.Repo.Main}
	address, err := b.Address()
	if err != nil {
		return nil, credential, err
	}
	key := cmp.Or(strings.TrimSpace(b.Key), Env("ABOARD_KEY"))
	if key == "" {
		return nil, credential, ErrNoKey
	}
	if err := credential.Prepare(); err != nil {
		return nil, credential, fmt.Errorf("there is nowhere to keep a token: %w", err)
	}
	c := client.New(address, key)
	c.Echo = b.Echo
	joined, err := c.Join(ctx, b.Join)
	for tries := 0; fault.Is(err, fault.OtherProject) && tries < mostTries; tries++ {
		b.correct(fault.From(err).Suggestion)
		joined, err = c.Join(ctx, b.Join)
	}
	// Another machine may take the suggestion first.
	for tries := 0; b.AnyHandle && fault.Is(err, fault.HandleTaken) && tries < mostTries; tries++ {
		joined, err = c.Join(ctx, wire.Join{Handle: fault.From(err).Suggestion, Project: b.Project, Origin: b.Origin})
	}
	if err != nil {
		return nil, credential, err
	}
	credential.URL, credential.Token, credential.Handle = address, joined.Token, joined.Actor.Handle
	if asked := handle.FoldActor(b.Handle); asked != credential.Handle {
		credential.Asked = asked
	}
	return joined, credential, credential.Save()
}

// correct takes the project that the board has for this repository, unless the checkout's agents have another.
func (b *Boarding) correct(project string) {
	if b.settled {
		b.Origin = ""
		return
	}
	b.Project = project
	if b.derived {
		b.Handle = handle.Slug(b.Client + "-" + project)
	}
}

// Probe asks a board whose a token is. It moves no cursor, and leaves no hand current.
func Probe(ctx context.Context, address, token string) (*wire.Whoami, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	conn := Connection{Client: &client.Client{URL: address, Credential: token, Hand: "probe", SinceOff: true}}
	who, err := conn.Whoami(ctx, false)
	if err == nil && who.Actor.Kind != "person" {
		_ = conn.Leave(ctx)
	}
	return who, err
}
