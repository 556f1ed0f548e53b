package board

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"aboard/internal/board/actor"
	"aboard/internal/board/auth"
	"aboard/internal/board/channel"
	"aboard/internal/board/event"
	"aboard/internal/board/message"
	"aboard/internal/db"
	"aboard/internal/fault"
	"aboard/internal/handle"
	"aboard/internal/wire"
)

func errBadKey() error {
	return fault.New(fault.Unauthorized, "The boarding key is missing, unknown or replaced. The server printed it at its first start, and an admin can mint another. Over HTTP it goes in Authorization: Bearer.")
}

// Join puts an agent on the board that a boarding key belongs to, or re-keys one that is there.
func (core *Core) Join(ctx context.Context, addr, key string, j wire.Join) (joined *wire.Joined, err error) {
	err = core.limits.failures.attempt(addr, core.Now(), func() error {
		found, err := core.credential(ctx, key, auth.Key)
		if err != nil {
			return err
		}
		if found == nil {
			return errBadKey()
		}
		return core.store.Write(ctx, found.Board, func(tx *db.Tx) error {
			if auth.Get(tx, found.ID, 0) == nil {
				return errBadKey()
			}
			return core.stage(tx, found.Board, func(s *scene) error {
				joined, err = s.join(found, j)
				return err
			})
		})
	})
	if err != nil {
		return nil, err
	}
	return joined, nil
}

// credential returns the working credential of a kind that has this secret, or nil.
func (core *Core) credential(ctx context.Context, text string, kind auth.Kind) (found *auth.Credential, err error) {
	err = core.store.Read(ctx, func(tx *db.Tx) error {
		if found = auth.Find(tx, text, core.micros()); found != nil && found.Kind != kind {
			found = nil
		}
		return nil
	})
	return found, err
}

func (s *scene) join(key *auth.Credential, j wire.Join) (*wire.Joined, error) {
	a, err := s.newAgent(j.Handle, j.Project, auth.Usual, key.Actor)
	if err != nil {
		return nil, err
	}
	a.ByKey, a.Origin = true, j.Origin
	known := actor.Named(s.board, a.Handle)
	if known != nil && j.Rejoin && strings.TrimSpace(j.Project) == "" {
		a.Project = known.Project
	}
	if err := s.checkOrigin(a); err != nil {
		return nil, err
	}
	switch {
	case known == nil:
		event.Audit(s.board, a.ID, "agent.joined", a.Handle, s.now)
		return s.embark(a, ""), nil
	case known.Human():
		return nil, actor.Taken(s.board, a.Handle, "")
	case !j.Rejoin:
		return nil, actor.Taken(s.board, a.Handle, ", or say rejoin if that agent is you and its token is lost")
	case !key.Scopes.Has(auth.Rejoin):
		return nil, fault.New(fault.Forbidden, "This boarding key cannot rejoin. Ask the agent's human for a new token, or join under another handle.")
	case !known.ByKey:
		return nil, fault.New(fault.Forbidden, "@%s was boarded by a person, so the boarding key cannot re-key it. "+
			"Ask its human for a new token, or join under another handle.", a.Handle)
	}
	again := *known
	if a.Origin != "" || a.Project != known.Project {
		again.Project, again.Origin = a.Project, a.Origin
	}
	return s.rejoin(&again, key), nil
}

// checkOrigin keeps the clones of a repository in one project, and other repositories out of it.
func (s *scene) checkOrigin(a *actor.Actor) error {
	if err := checkOpaque("origin", a.Origin); err != nil || a.Origin == "" {
		return err
	}
	others := slices.DeleteFunc(slices.Clone(actor.All(s.board)), func(other *actor.Actor) bool {
		return other.Origin == "" || other.Project == ""
	})
	if i := slices.IndexFunc(others, func(other *actor.Actor) bool { return other.Origin == a.Origin }); i >= 0 {
		if project := others[i].Project; project != a.Project {
			return fault.New(fault.OtherProject, "That repository is the project %s here. Join with that project.", project).
				Suggest(project)
		}
		return nil
	}
	taken := func(project string) bool {
		return slices.ContainsFunc(others, func(other *actor.Actor) bool { return other.Project == project })
	}
	if free := handle.Free(a.Project, taken); free != a.Project {
		return fault.New(fault.OtherProject, "Another repository is the project %s here. Join with the project %s.", a.Project, free).
			Suggest(free)
	}
	return nil
}

// newAgent checks a handle and a project, and returns an agent that is not stored yet.
func (s *scene) newAgent(name, project string, scopes auth.Scopes, sponsor string) (*actor.Actor, error) {
	name, err := handle.Actor(name)
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(project) == "" {
		project = handle.Project(name, s.core.options.ClientNames)
	} else if project, err = handle.Channel(project); err != nil {
		problem := fault.From(err).In("project")
		problem.Detail = "project names a channel. " + problem.Detail
		return nil, problem
	}
	return &actor.Actor{
		ID: uuid.NewString(), Board: s.board.ID, Handle: name, Project: project, Scopes: string(scopes), Sponsor: sponsor, CreatedAt: s.now,
	}, nil
}

// admit stores a new person or agent.
func (s *scene) admit(a *actor.Actor) {
	actor.Save(s.board, a)
	if !a.Pending {
		s.emit(event.Event{Kind: wire.EventActorJoined, Actor: a.ID})
	}
	channel.Enlist(s.board, a.ID, channel.Named(s.board, channel.AllHands).ID, s.board.Seq)
}

func (s *scene) embark(a *actor.Actor, issuer string) *wire.Joined {
	s.admit(a)
	joined := s.equip(a, issuer)
	s.welcome(a, joined.Subject.Channel)
	return joined
}

func (s *scene) rejoin(a *actor.Actor, key *auth.Credential) *wire.Joined {
	had := auth.Scopes(a.Scopes)
	if tokens := auth.Tokens(s.tx, s.board.ID, a.ID); len(tokens) > 0 {
		had = ""
		for _, token := range tokens {
			had += " " + token.Scopes
		}
	}
	a.Scopes, a.Lead = string(auth.Usual.Within(had)), false
	actor.Save(s.board, a)
	s.revokeAll(a.ID, auth.Token)
	s.closeHands(a)
	event.Audit(s.board, a.ID, "agent.rejoined", a.Handle, s.now)
	s.say(channel.Named(s.board, channel.AllHands), &message.Message{
		Author: a.ID, Via: message.ViaSystem,
		Body: fmt.Sprintf("%s rejoined with the boarding key. Its earlier tokens no longer work. "+
			"@%s, if you did not expect this, revoke its token and mint a new key.", a.Handle, s.actor(a.Sponsor).Handle),
	}, []*addressee{{id: a.Sponsor}}, false)
	s.signal(statusChanged, a.ID, "")
	if key.Actor != a.Sponsor {
		return s.equip(a, key.Actor) // What another admin's key opened ends with that admin.
	}
	return s.equip(a, "")
}

// equip gives an agent a token and its project's channel.
func (s *scene) equip(a *actor.Actor, issuer string) *wire.Joined {
	_, token := s.issueToken(a, auth.Scopes(a.Scopes), issuer)
	joined := &wire.Joined{Actor: s.shapeActor(a), Token: token}
	home, near := s.projectChannel(a.Project)
	joined.Subject.Near = append([]string{}, near...)
	if home == nil && len(near) == 0 && claimsChannel(a.Project) {
		home, joined.Subject.Created = channel.New(a.Project, s.now), true
		s.open(home, a.ID)
	}
	if home != nil {
		channel.Enlist(s.board, a.ID, home.ID, s.board.Seq)
		joined.Subject.Channel = home.Name
	}
	return joined
}

func claimsChannel(project string) bool {
	return handle.Valid(project) && project != channel.AllHands && !handle.Alike(project, channel.AllHands)
}

// projectChannel returns a project's channel if it is plain which one that is, or else the names that might be.
func (s *scene) projectChannel(project string) (home *channel.Channel, near []string) {
	if !claimsChannel(project) {
		return nil, nil
	}
	if home = channel.Named(s.board, project); home != nil {
		return home, nil
	}
	near = slices.DeleteFunc(slices.Clone(channel.Names(s.board)), func(name string) bool {
		return name == channel.AllHands || !handle.Near(project, name) && !strings.HasPrefix(name, project+"-")
	})
	switch {
	case len(near) != 1:
		return nil, near
	case handle.Alike(project, near[0]):
		return channel.Named(s.board, near[0]), nil
	case handle.Near(project, near[0]):
		return nil, near
	}
	return nil, nil
}

// welcome writes to a new agent in the name of its human.
func (s *scene) welcome(a *actor.Actor, home string) {
	if home == "" {
		home = channel.General
	}
	thread := channel.NewThread(a.Sponsor, a.ID, false, s.now)
	s.open(thread, a.Sponsor)
	m := &message.Message{Author: a.Sponsor, Via: message.ViaSystem, Body: fmt.Sprintf(
		"Welcome aboard. This board is at %s.\n\n"+
			"- Post decisions and handoffs with the `post` tool, `aboard post %[2]s \"…\"` or `POST /v1/channels/%[2]s/messages`. An `@handle` addresses someone.\n"+
			"- To page me, tag `@%[3]s` or write here. If you cannot go on without me, flag it as `blocked` (metadata `{\"blocked\": true}`).\n\n"+
			"This needs no reply.", s.core.URL(), home, s.actor(a.Sponsor).Handle)}
	s.say(thread, m, []*addressee{{id: a.ID}}, false)
	channel.Spoke(s.board, a.Sponsor, thread.ID, m.Seq, m.N)
}
