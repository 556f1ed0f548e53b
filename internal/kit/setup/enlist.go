package setup

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"aboard/internal/client"
	"aboard/internal/fault"
	"aboard/internal/handle"
	"aboard/internal/kit/connect"
	"aboard/internal/kit/plain"
	"aboard/internal/kit/saved"
)

// Enlisted is the agent that a client has in a repository.
type Enlisted struct {
	saved.Credential
	// Joined is set if the agent joined just now, or in a dry run would.
	Joined bool
	// Note says what happened.
	Note string
}

// Enlist gives a client an agent: the saved one if it still works, else a new
// one by the boarding key, else the one whose token is in ABOARD_TOKEN.
func Enlist(ctx context.Context, b connect.Boarding, dryRun bool) (Enlisted, error) {
	agent, found, err := saved.Credential{Client: b.Client, Repository: b.Repo.Main}.Load()
	if err != nil {
		return Enlisted{}, err
	}
	if b.URL, err = b.Address(); err != nil {
		return Enlisted{}, err
	}
	b.Key = cmp.Or(strings.TrimSpace(b.Key), connect.Env("ABOARD_KEY"))
	token := connect.Env("ABOARD_TOKEN")
	// With a new address and nothing else to go on, the board has moved.
	sameBoard := b.URL == agent.URL || (b.Key == "" && token == "")
	sameAgent := slices.Contains([]string{"", agent.Handle, agent.Asked}, handle.FoldActor(b.Handle))
	if found && sameBoard && sameAgent && !b.Rejoin {
		kept, err := adopt(ctx, agent, b.URL, dryRun)
		switch {
		case client.Passing(err) && b.URL == agent.URL:
			note := fmt.Sprintf("@%s is saved here, and was not checked. %v", agent.Handle, err)
			return Enlisted{Credential: agent, Note: note}, nil
		case !fault.Is(err, fault.Unauthorized):
			return kept, err
		case b.Key == "" && token == "":
			return kept, fmt.Errorf("the board at %s refuses the saved token of @%s; %w", b.URL, agent.Handle, connect.ErrNoKey)
		}
	}
	if b.Key == "" && token != "" {
		agent.Token = token
		return adopt(ctx, agent, b.URL, dryRun)
	}
	if b.Rejoin {
		b.Handle = cmp.Or(b.Handle, agent.Handle)
	}
	return join(ctx, b.Named(ctx), dryRun)
}

// adopt checks a token with the board, and saves it.
func adopt(ctx context.Context, agent saved.Credential, address string, dryRun bool) (Enlisted, error) {
	who, err := connect.Probe(ctx, address, agent.Token)
	if err != nil {
		return Enlisted{}, err
	}
	if who.Actor.Kind == "person" {
		return Enlisted{}, fmt.Errorf("ABOARD_TOKEN is the sign-in of a person, and an agent must not speak as one; %w",
			connect.ErrNoKey)
	}
	agent.URL, agent.Handle = address, who.Actor.Handle
	if !dryRun {
		err = agent.Save()
	}
	return Enlisted{Credential: agent, Note: fmt.Sprintf("@%s is aboard %s already.", agent.Handle, address)}, err
}

func join(ctx context.Context, b connect.Boarding, dryRun bool) (Enlisted, error) {
	if b.Key == "" {
		return Enlisted{}, connect.ErrNoKey
	}
	if dryRun {
		planned := saved.Credential{URL: b.URL, Handle: b.Handle, Client: b.Client, Repository: b.Repo.Main}
		return Enlisted{planned, true, fmt.Sprintf("It would join %s as @%s.", b.URL, b.Handle)}, nil
	}
	b.AnyHandle = !b.Rejoin
	joined, agent, err := b.Board(ctx)
	if err != nil {
		return Enlisted{}, err
	}
	return Enlisted{agent, true, plain.Lines(
		fmt.Sprintf("@%s is aboard %s.", agent.Handle, agent.URL),
		plain.If(agent.Asked != "", fmt.Sprintf(
			"The handle %s was taken. To take that agent over instead, add --rejoin --handle %[1]s", agent.Asked)),
		plain.If(joined.Actor.Project != b.Project && b.Origin != "", fmt.Sprintf(
			"Its project is %s, since the board knows a repository by its remote.", joined.Actor.Project)),
		plain.Boarding(joined.Subject))}, nil
}
