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

const maxJoinAttempts = 10

// ErrNoKey means that a join is needed and there is no boarding key for it.
var ErrNoKey = errors.New("give the boarding key with --key or ABOARD_KEY; " +
	"the server printed it at its first start, and `aboard admin key mint` makes a new one")

// Joiner joins a board and saves the token for one client in one repository.
type Joiner struct {
	wire.Join
	URL, Key string
	Client   string
	Repo     repo.Repo
	// AnyHandle takes the suggested handle if the one asked for is taken.
	AnyHandle bool
	// OnResponse, if set, receives the raw response body.
	OnResponse func([]byte)

	// handleDerived is set if the handle was derived from the project. projectFixed is set if the project came from the
	// checkout's other agents and must not change.
	handleDerived, projectFixed bool
}

// WithDefaults fills in the handle and the project where they are empty.
//
// The project is that of the checkout's other agents, or else the repository's name. The board may still correct it,
// since it knows the project that other clones use.
func (j Joiner) WithDefaults(ctx context.Context) Joiner {
	// An agent that is taken over keeps its project.
	if j.Rejoin && j.Handle != "" {
		return j
	}
	// A handle that includes a project keeps that project, even if the handle gets a numeric suffix.
	j.Project = cmp.Or(j.Project, handle.Project(handle.FoldActor(j.Handle), nil))
	if j.Project == "" {
		origin := j.Repo.Origin(ctx)
		j.Origin = saved.Hash(origin)
		j.Project = j.existingProject(ctx)
		j.projectFixed = j.Project != ""
		// A name with no Latin letter has no slug.
		j.Project = cmp.Or(j.Project, handle.Slug(path.Base(origin)), "repo-"+j.Origin[:6])
	}
	j.handleDerived = j.Handle == ""
	if j.handleDerived {
		j.Handle = handle.Slug(j.Client + "-" + j.Project)
	}
	return j
}

func (j Joiner) existingProject(ctx context.Context) string {
	address, _ := j.Address()
	agents, _ := saved.Agents(j.Repo)
	for _, agent := range agents {
		if agent.URL != address || strings.HasPrefix(agent.Client, saved.ShellClient) {
			continue
		}
		if who, err := Probe(ctx, address, agent.Token); err == nil && who.Actor.Project != "" {
			return who.Actor.Project
		}
	}
	return ""
}

// Address returns the board to join: the one named, or else the one that this repository's agents are on.
func (j Joiner) Address() (string, error) {
	known := DefaultURL
	agents, _ := saved.Agents(j.Repo)
	for i, agent := range agents {
		if i == 0 || agent.Client == j.Client {
			known = agent.URL
		}
	}
	return CleanURL(cmp.Or(j.URL, Env("ABOARD_URL"), known))
}

// Run joins, and saves the token.
func (j Joiner) Run(ctx context.Context) (*wire.Joined, saved.Credential, error) {
	credential := saved.Credential{Client: j.Client, Repository: j.Repo.Main}
	address, err := j.Address()
	if err != nil {
		return nil, credential, err
	}
	key := cmp.Or(strings.TrimSpace(j.Key), Env("ABOARD_KEY"))
	if key == "" {
		return nil, credential, ErrNoKey
	}
	if err := credential.EnsureDir(); err != nil {
		return nil, credential, fmt.Errorf("there is nowhere to keep a token: %w", err)
	}
	c := client.New(address, key)
	c.OnResponse = j.OnResponse
	joined, err := c.Join(ctx, j.Join)
	for tries := 0; fault.Is(err, fault.OtherProject) && tries < maxJoinAttempts; tries++ {
		j.useProject(fault.From(err).Suggestion)
		joined, err = c.Join(ctx, j.Join)
	}
	// Another machine may take the suggestion first.
	for tries := 0; j.AnyHandle && fault.Is(err, fault.HandleTaken) && tries < maxJoinAttempts; tries++ {
		joined, err = c.Join(ctx, wire.Join{Handle: fault.From(err).Suggestion, Project: j.Project, Origin: j.Origin})
	}
	if err != nil {
		return nil, credential, err
	}
	credential.URL = address
	credential.Token = joined.Token
	credential.Handle = joined.Actor.Handle
	if asked := handle.FoldActor(j.Handle); asked != credential.Handle {
		credential.Requested = asked
	}
	return joined, credential, credential.Save()
}

// useProject switches to the project that the board has for this repository. If the checkout's agents already have
// another, it keeps theirs and stops sending the origin.
func (j *Joiner) useProject(project string) {
	if j.projectFixed {
		j.Origin = ""
		return
	}
	j.Project = project
	if j.handleDerived {
		j.Handle = handle.Slug(j.Client + "-" + project)
	}
}

// Probe returns the actor that a token belongs to. It moves no cursor, and closes the temporary hand that it uses.
func Probe(ctx context.Context, address, token string) (*wire.Whoami, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	conn := Connection{Client: &client.Client{URL: address, Credential: token, Hand: "probe", SinceOff: true}}
	who, err := conn.Whoami(ctx, false)
	if err == nil && who.Actor.Kind != "person" {
		_ = conn.ReleaseHand(ctx)
	}
	return who, err
}
