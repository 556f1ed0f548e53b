package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"aboard/internal/client"
	"aboard/internal/fault"
	"aboard/internal/handle"
	"aboard/internal/kit/connect"
	"aboard/internal/kit/render"
	"aboard/internal/kit/saved"
)

// ErrPersonToken refuses to save a person's session as an agent's token.
var ErrPersonToken = errors.New("ABOARD_TOKEN is the sign-in of a person, and an agent must not speak as one; " +
	"unset it, or give the boarding key with --key")

// Agent is the result of EnsureAgent: the agent that a client uses in a repository.
type Agent struct {
	saved.Credential
	// Joined is set if the agent joined just now, or in a dry run would.
	Joined bool
	// Note says what happened.
	Note string
}

// EnsureAgent returns the client's saved agent if its token still works. Otherwise it joins or, with no boarding key,
// saves the token in ABOARD_TOKEN if there is one.
func EnsureAgent(ctx context.Context, j connect.Joiner, dryRun bool) (Agent, error) {
	agent, found, err := saved.Credential{Client: j.Client, Repository: j.Repo.Main}.Load()
	if err != nil {
		return Agent{}, err
	}
	j.URL, err = j.Address()
	if err != nil {
		return Agent{}, err
	}
	j.Key = cmp.Or(strings.TrimSpace(j.Key), connect.Env("ABOARD_KEY"))
	token := connect.Env("ABOARD_TOKEN")
	// A new address with no key or token means that the same board has moved.
	sameBoard := j.URL == agent.URL || (j.Key == "" && token == "")
	sameAgent := slices.Contains([]string{"", agent.Handle, agent.Requested}, handle.FoldActor(j.Handle))
	if found && sameBoard && sameAgent && !j.Rejoin {
		kept, err := verifyAndSave(ctx, agent, j.URL, dryRun)
		switch {
		case client.IsTransient(err) && j.URL == agent.URL:
			note := fmt.Sprintf("@%s is saved here, and was not checked. %v", agent.Handle, err)
			return Agent{Credential: agent, Note: note}, nil
		case !fault.Is(err, fault.Unauthorized):
			return kept, err
		}
	}
	if j.Key == "" && token != "" {
		agent.Token = token
		return verifyAndSave(ctx, agent, j.URL, dryRun)
	}
	if j.Rejoin {
		j.Handle = cmp.Or(j.Handle, agent.Handle)
	}
	return join(ctx, j.WithDefaults(ctx), dryRun)
}

// verifyAndSave checks a token with the board, and saves it.
func verifyAndSave(ctx context.Context, agent saved.Credential, address string, dryRun bool) (Agent, error) {
	who, err := connect.Probe(ctx, address, agent.Token)
	if err != nil {
		return Agent{}, err
	}
	if who.Actor.Kind == "person" {
		return Agent{}, ErrPersonToken
	}
	agent.URL = address
	agent.Handle = who.Actor.Handle
	if !dryRun {
		err = agent.Save()
	}
	return Agent{Credential: agent, Note: fmt.Sprintf("@%s is aboard %s already.", agent.Handle, address)}, err
}

func join(ctx context.Context, j connect.Joiner, dryRun bool) (Agent, error) {
	if dryRun {
		planned := saved.Credential{URL: j.URL, Handle: j.Handle, Client: j.Client, Repository: j.Repo.Main}
		return Agent{planned, true, fmt.Sprintf("It would join %s as @%s.", j.URL, j.Handle)}, nil
	}
	joined, agent, err := j.Run(ctx)
	if err != nil {
		return Agent{}, err
	}
	return Agent{agent, true, render.Lines(
		fmt.Sprintf("@%s is aboard %s.", agent.Handle, agent.URL),
		"It belongs to @"+joined.Actor.Owner+".",
		render.If(agent.Requested != "", fmt.Sprintf(
			"The handle %s was taken. To take that agent over instead, add --rejoin --handle %[1]s", agent.Requested)),
		render.If(joined.Actor.Project != j.Project && j.Origin != "", fmt.Sprintf(
			"Its project is %s, since the board knows a repository by its remote.", joined.Actor.Project)),
		render.ProjectChannel(joined.Subject))}, nil
}
