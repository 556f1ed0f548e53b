package window

import (
	"context"
	"slices"

	"aboard/internal/fault"
	"aboard/internal/handle"
	"aboard/internal/wire"
)

// agentPages are where any person connects and looks after their own agents.
func agentPages() []page {
	return []page{
		{path: "/connect", title: "Connect an agent", template: "connect", load: loadConnect, live: true},
		{path: "/pair/{id}", title: "Approve an agent", template: "pair", load: loadPairing, live: true},
		{path: "/agents", title: "Your agents", template: "own-agents", load: loadOwnAgents, live: true},
		{path: "/agents/{agent}", template: "own-agent", load: loadAgent, live: true},
		{path: "/flags", title: "Flags for others", template: "others-flags", load: loadOthersFlags, live: true},
	}
}

// OwnAgents lists the agents that belong to the person.
func (r *reader) OwnAgents() []wire.Actor {
	return slices.DeleteFunc(slices.Clone(r.Agents), func(a wire.Actor) bool { return a.Owner != r.Me.Handle })
}

// Manages reports whether to offer the person what only an agent's human or an admin can do.
func (r *reader) Manages(agent wire.Actor) bool { return r.Admin || agent.Owner == r.Me.Handle }

// RecipientMenu offers the other people.
func (v *pageContext) RecipientMenu() []choices {
	others := slices.DeleteFunc(slices.Clone(v.People), func(a wire.Actor) bool { return a.ID == v.Me.ID })
	return buildMenu("", actorChoices("People", others, ""))
}

// loadConnect gives an admin the state of the boarding key, and a member nothing.
func loadConnect(ctx context.Context, v *pageContext) (any, error) {
	if !v.Admin {
		return false, nil
	}
	return loadKey(ctx, v)
}

func loadPairing(ctx context.Context, v *pageContext) (any, error) {
	found, err := v.services.Accounts.Pairing(ctx, v.caller, v.request.PathValue("id"))
	if err != nil {
		return nil, err
	}
	return found.Pairing, nil
}

func loadOwnAgents(ctx context.Context, v *pageContext) (any, error) {
	offers, err := v.services.Accounts.Handovers(ctx, v.caller)
	if err != nil {
		return nil, err
	}
	return paginate(v, "offers", offers.Handovers, func(h wire.Handover) string { return h.Agent }), nil
}

func loadAgent(ctx context.Context, v *pageContext) (any, error) {
	agent := v.named[handle.FoldActor(v.request.PathValue("agent"))]
	if agent == nil || agent.Kind != "agent" {
		return nil, fault.New(fault.NotFound, "No agent on this board has that handle. It may have been retired.")
	}
	v.Title = agent.Handle
	tokens, err := v.services.Accounts.Tokens(ctx, v.caller, agent.ID)
	if err != nil {
		return nil, err
	}
	return object("Agent", agent, "Tokens", tokens.Tokens), nil
}

func loadOthersFlags(ctx context.Context, v *pageContext) (any, error) {
	query := wire.FlagQuery{For: wire.FlagsForOthers, Limit: new(itemsPerPage)}
	flags, err := v.services.Flags.List(ctx, v.caller, query)
	if err != nil {
		return nil, err
	}
	return object("Flags", v.rows(flags.Messages), "More", flags.More), nil
}

// OwnerOf gives the handle of an agent's human, or "" if the agent has been retired.
func (r *reader) OwnerOf(agent string) string {
	if a := r.named[agent]; a != nil {
		return a.Owner
	}
	return ""
}
