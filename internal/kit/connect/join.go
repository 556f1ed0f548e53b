package connect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"strings"
	"time"
	"unicode"

	"aboard/internal/client"
	"aboard/internal/fault"
	"aboard/internal/handle"
	"aboard/internal/input"
	"aboard/internal/kit/repo"
	"aboard/internal/kit/saved"
	"aboard/internal/secret"
	"aboard/internal/wire"
)

// ErrNoKey means that a join is needed and there is neither a boarding key nor a saved sign-in for it.
var ErrNoKey = errors.New("sign in with `aboard login LINK`, or give the boarding key with --key or ABOARD_KEY; " +
	"on the board's machine, `aboard admin link` prints a link")

// Joiner joins a board and saves the token for one client in one repository.
type Joiner struct {
	wire.Join
	URL, Key string
	Client   string
	Repo     repo.Repo
	// Board picks among the boards of the saved sign-in.
	Board string
	// OnPairing shows a link and a code. If it is set, a join with no key and no sign-in waits for a person's approval.
	OnPairing func(*wire.PairingStarted)
}

// WithDefaults fills in the handle and the project where they are empty, and has the join take the board's
// suggestions.
//
// The project is that of the checkout's other agents, or else the repository's name. The board may still correct it,
// since it knows the project that other clones use.
func (j Joiner) WithDefaults(ctx context.Context) Joiner {
	j.Adapt = &wire.Adapt{}
	// An agent that is taken over keeps its project.
	if j.Rejoin && j.Handle != "" {
		return j
	}
	// A handle that includes a project keeps that project, even if the handle gets a suffix.
	j.Project = cmp.Or(j.Project, handle.Project(handle.FoldActor(j.Handle), nil))
	if j.Project == "" {
		origin := j.Repo.Origin(ctx)
		j.Origin = saved.Hash(origin)
		j.Project = j.existingProject(ctx)
		j.Adapt.KeepProject = j.Project != ""
		// A name with no Latin letter has no slug.
		j.Project = cmp.Or(j.Project, handle.Slug(path.Base(origin)), "repo-"+j.Origin[:6])
	}
	if j.Handle == "" {
		j.Handle, j.Adapt.Client = handle.Slug(j.Client+"-"+j.Project), j.Client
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

// Address returns the board to join: the one named, or else the one that this repository's agents are on,
// or else with no key or token the one that the person is signed in to.
func (j Joiner) Address() (string, error) {
	known := DefaultURL
	if person, found, _ := saved.Person(); found && j.key() == "" && Env("ABOARD_TOKEN") == "" {
		known = person.URL
	}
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
	if err := credential.EnsureDir(); err != nil {
		return nil, credential, fmt.Errorf("there is nowhere to keep a token: %w", err)
	}
	host, _ := os.Hostname()
	j.Host = shown(host)
	joined, err := j.join(ctx, address)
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

func (j Joiner) key() string { return cmp.Or(strings.TrimSpace(j.Key), Env("ABOARD_KEY")) }

// join uses the boarding key, or else the sign-in that is saved for this address, or else a person's approval.
func (j Joiner) join(ctx context.Context, address string) (*wire.Joined, error) {
	if key := j.key(); key != "" {
		return client.New(address, key).Join(ctx, j.Join)
	}
	if person, _, _ := saved.Person(); person.URL == address {
		c := client.New(address, person.Token)
		c.Board, c.SinceOff = cmp.Or(j.Board, Env("ABOARD_BOARD")), true
		boarded, err := c.BoardAgent(ctx, wire.NewAgent{
			Handle: j.Handle, Project: j.Project, Rejoin: j.Rejoin, Origin: j.Origin, Host: j.Host, Adapt: j.Adapt,
		})
		if err == nil {
			return &boarded.Joined, nil
		}
		if !fault.Is(err, fault.Unauthorized) { // A sign-in that has ended is as good as none.
			return nil, err
		}
	}
	if j.OnPairing == nil {
		return nil, ErrNoKey
	}
	return j.pair(ctx, address)
}

// shown fits the name of a machine or a folder to what the board takes. It keeps the end of a long one.
func shown(name string) string {
	printable := []rune(strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return '?'
	}, secret.Mask(name)))
	return string(printable[max(0, len(printable)-input.MaxLine):])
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
