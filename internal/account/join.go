package account

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"aboard/internal/board"
	"aboard/internal/fault"
	"aboard/internal/handle"
	"aboard/internal/input"
	"aboard/internal/pubsub"
	"aboard/internal/store"
	"aboard/internal/wire"
)

func errBadKey() error {
	return fault.New(fault.Unauthorized, "The boarding key is missing, unknown or replaced. The server printed it "+
		"at its first start, and an admin can mint another. Over HTTP it goes in Authorization: Bearer.")
}

// Join puts an agent on the board that a boarding key belongs to, or re-keys one that is there.
func (s *Service) Join(ctx context.Context, addr, text string, j wire.Join) (joined *wire.Joined, err error) {
	err = s.failures.Attempt(addr, s.core.Now(), func() error {
		key, err := s.findCredential(ctx, text, store.Key, errBadKey())
		if err != nil {
			return err
		}
		return s.core.WriteBoard(ctx, key.Board, func(tx *board.Tx) (err error) {
			if tx.Credential(key.ID) == nil {
				return errBadKey()
			}
			joined, err = s.join(tx, key, j)
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	return joined, nil
}

func (s *Service) join(tx *board.Tx, key *store.Credential, j wire.Join) (*wire.Joined, error) {
	a, err := s.newAgent(tx, j.Handle, j.Project, store.DefaultScopes, key.Actor)
	if err != nil {
		return nil, err
	}
	a.ByKey, a.Origin = true, j.Origin
	known := tx.ActorNamed(a.Handle)
	if known != nil && j.Rejoin && strings.TrimSpace(j.Project) == "" {
		a.Project = known.Project
	}
	if err := checkOrigin(tx, a); err != nil {
		return nil, err
	}
	switch {
	case known == nil:
		if err := checkRoomForActor(tx); err != nil {
			return nil, err
		}
		tx.AddAuditEntry(a.ID, "agent.joined", a.Handle)
		return addAgent(tx, a, ""), nil
	case known.Human():
		return nil, errTaken(tx, a.Handle, "")
	case !j.Rejoin:
		return nil, errTaken(tx, a.Handle, ", or say rejoin if that agent is you and its token is lost")
	case !key.Scopes.Has(store.ScopeRejoin):
		return nil, fault.New(fault.Forbidden,
			"This boarding key cannot rejoin. Ask the agent's human for a new token, or join under another handle.")
	case !known.ByKey:
		return nil, fault.New(fault.Forbidden, "@%s was boarded by a person, so the boarding key cannot re-key it. "+
			"Ask its human for a new token, or join under another handle.", a.Handle)
	}
	if a.Origin != "" || a.Project != known.Project {
		known.Project, known.Origin = a.Project, a.Origin
	}
	return rejoin(tx, known, key), nil
}

// checkOrigin keeps the clones of a repository in one project, and other repositories out of it.
func checkOrigin(tx *board.Tx, a *store.Actor) error {
	if err := input.Opaque("origin", a.Origin); err != nil || a.Origin == "" {
		return err
	}
	others := tx.ListActorsEver(func(o store.Actor) bool { return o.Active() && o.Origin != "" && o.Project != "" })
	if i := slices.IndexFunc(others, func(other *store.Actor) bool { return other.Origin == a.Origin }); i >= 0 {
		if project := others[i].Project; project != a.Project {
			return fault.New(fault.OtherProject,
				"That repository is the project %s here. Join with that project.", project).WithSuggestion(project)
		}
		return nil
	}
	taken := func(project string) bool {
		return slices.ContainsFunc(others, func(other *store.Actor) bool { return other.Project == project })
	}
	if free := handle.Free(a.Project, taken); free != a.Project {
		return fault.New(fault.OtherProject,
			"Another repository is the project %s here. Join with the project %s.",
			a.Project, free).WithSuggestion(free)
	}
	return nil
}

// newAgent checks a handle and a project, and returns an agent that is not stored yet.
func (s *Service) newAgent(
	tx *board.Tx, name, project string, scopes store.Scopes, sponsor string,
) (*store.Actor, error) {
	name, err := handle.Actor(name)
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(project) == "" {
		project = handle.Project(name, s.options.ClientNames)
	} else {
		project, err = handle.Channel(project)
	}
	if err != nil {
		problem := fault.From(err).WithField("project")
		problem.Detail = "project names a channel. " + problem.Detail
		return nil, problem
	}
	return &store.Actor{
		ID: uuid.NewString(), Board: tx.BoardID, Handle: name, Project: project, Scopes: scopes, Sponsor: sponsor,
		CreatedAt: tx.Now,
	}, nil
}

// addActor stores a new person or agent.
func addActor(tx *board.Tx, a *store.Actor) {
	tx.SaveActor(a)
	if !a.Pending {
		tx.AddEvent(store.Event{Kind: wire.EventActorJoined, Actor: a.ID})
	}
	tx.AutoFollow(a.ID, tx.ChannelNamed(store.AllHands).ID, tx.Seq())
}

func addAgent(tx *board.Tx, a *store.Actor, issuer string) *wire.Joined {
	addActor(tx, a)
	joined := connectAgent(tx, a, issuer)
	sendWelcome(tx, a, joined.Subject.Channel)
	return joined
}

func rejoin(tx *board.Tx, a *store.Actor, key *store.Credential) *wire.Joined {
	had := a.Scopes
	if tokens := tx.ListTokens(a.ID); len(tokens) > 0 {
		had = ""
		for _, token := range tokens {
			had += " " + token.Scopes
		}
	}
	a.Scopes, a.Lead = store.DefaultScopes.Within(had), false
	tx.SaveActor(a)
	tx.RevokeCredentials(a.ID, store.Token)
	closeHands(tx, a)
	tx.AddAuditEntry(a.ID, "agent.rejoined", a.Handle)
	tx.Send(&store.Message{
		Channel: tx.ChannelNamed(store.AllHands).ID, Author: a.ID, Via: store.ViaSystem,
		Body: fmt.Sprintf("%s rejoined with the boarding key. Its earlier tokens no longer work. "+
			"@%s, if you did not expect this, "+
			"revoke its token and mint a new key.", a.Handle, tx.Actor(a.Sponsor).Handle),
	}, &board.Addressee{ID: a.Sponsor})
	tx.Publish(pubsub.StatusChanged, a.ID, "")
	if key.Actor != a.Sponsor {
		return connectAgent(tx, a, key.Actor) // What another admin's key opened ends with that admin.
	}
	return connectAgent(tx, a, "")
}

// connectAgent gives an agent a token and its project's channel.
func connectAgent(tx *board.Tx, a *store.Actor, issuer string) *wire.Joined {
	_, token := issueToken(tx, a, issuer)
	joined := &wire.Joined{Actor: tx.ShapeActor(a), Token: token}
	home, near := tx.ProjectChannel(a.Project)
	joined.Subject.Near = append([]string{}, near...)
	if home == nil && len(near) == 0 && board.NamesChannel(a.Project) {
		home = store.NewChannel(a.Project, tx.Now)
		tx.CreateChannel(home, a.ID)
		joined.Subject.Created = true
	}
	if home != nil {
		tx.AutoFollow(a.ID, home.ID, tx.Seq())
		joined.Subject.Channel = home.Name
	}
	return joined
}

const welcome = "Welcome aboard. This board is at %s.\n\n" +
	"- Post decisions and handoffs with the `post` tool, `aboard post %[2]s \"…\"` or " +
	"`POST /v1/channels/%[2]s/messages`. An `@handle` addresses someone.\n" +
	"- To page me, tag `@%[3]s` or write here. " +
	"If you cannot go on without me, flag it as `blocked` (metadata `{\"blocked\": true}`).\n\n" +
	"This needs no reply."

// sendWelcome writes to a new agent in the name of its human.
func sendWelcome(tx *board.Tx, a *store.Actor, home string) {
	if home == "" {
		home = store.General
	}
	thread := store.NewThread(a.Sponsor, a.ID, false, tx.Now)
	tx.CreateChannel(thread, a.Sponsor)
	m := &store.Message{
		Channel: thread.ID, Author: a.Sponsor, Via: store.ViaSystem,
		Body: fmt.Sprintf(welcome, tx.Core.URL, home, tx.Actor(a.Sponsor).Handle),
	}
	tx.Send(m, &board.Addressee{ID: a.ID})
	tx.RecordOwnPost(m)
}
