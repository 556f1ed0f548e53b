package board

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/google/uuid"

	"aboard/internal/board/actor"
	"aboard/internal/board/auth"
	"aboard/internal/board/event"
	"aboard/internal/db"
	"aboard/internal/fault"
	"aboard/internal/handle"
	"aboard/internal/wire"
)

// Invite puts a person on the board, and sends them a sign-in link.
func (core *Core) Invite(ctx context.Context, c Caller, invite wire.Invite) (*wire.OneActor, error) {
	return core.invite(ctx, c, func(o *op) (*actor.Actor, error) {
		email, err := auth.Email(invite.Email)
		if err != nil {
			return nil, err
		}
		a := &actor.Actor{ID: uuid.NewString(), Board: o.board.ID, Sponsor: o.me.ID, Pending: true, CreatedAt: o.now}
		if a.Role, err = parseRole(cmp.Or(strings.TrimSpace(invite.Role), actor.Member)); err != nil {
			return nil, err
		}
		if err := o.checkNewcomer(email); err != nil {
			return nil, err
		}
		if a.Handle, err = personHandle(invite.Handle, email); err != nil {
			return nil, err
		}
		if strings.TrimSpace(invite.Handle) != "" && actor.Named(o.board, a.Handle) != nil {
			return nil, actor.Taken(o.board, a.Handle, "")
		}
		a.Handle, a.Person = actor.Free(o.board, a.Handle), auth.Enrol(o.tx, email, o.now)
		o.admit(a)
		return new(*a), nil
	})
}

func (s *scene) checkNewcomer(email string) error {
	person, all := auth.PersonAt(s.tx, email), actor.All(s.board)
	switch i := slices.IndexFunc(all, func(a *actor.Actor) bool { return person != "" && a.Person == person }); {
	case i < 0:
		return nil
	case all[i].Pending:
		return fault.New(fault.Conflict, "That person is invited already, as @%s. Resend their invitation instead.", all[i].Handle)
	default:
		return fault.New(fault.Conflict, "That person is on this board already, as @%s. They can ask for a new link on the sign-in page.",
			all[i].Handle)
	}
}

// personHandle checks the handle that was asked for, or makes one from an address.
func personHandle(asked, email string) (string, error) {
	if strings.TrimSpace(asked) != "" {
		return handle.Actor(asked)
	}
	local, _, _ := strings.Cut(email, "@")
	if name := handle.Slug(local); handle.Valid(name) && !handle.Reserved(name) {
		return name, nil
	}
	return "captain", nil
}

// Resend sends a new link to a person who has not yet signed in.
func (core *Core) Resend(ctx context.Context, c Caller, ref string) (*wire.OneActor, error) {
	if err := cmp.Or(admins(c), core.limits.letters.take(c.ActorID, core.Now())); err != nil {
		return nil, err
	}
	return core.invite(ctx, c, func(o *op) (*actor.Actor, error) {
		a, err := o.findPerson(ref)
		if err == nil && !a.Pending {
			err = fault.New(fault.Conflict, "@%s has signed in already. They can ask for a new link on the sign-in page.", a.Handle)
		}
		return a, err
	})
}

// invite sends a letter to the person that find gives, and records how it fares.
func (core *Core) invite(ctx context.Context, c Caller, find func(*op) (*actor.Actor, error)) (*wire.OneActor, error) {
	var letter Letter
	var a *actor.Actor
	answer, err := act(ctx, core, c, admins, func(o *op, answer *wire.OneActor) (err error) {
		if a, err = find(o); err != nil {
			return err
		}
		a.Letter = actor.Letter{State: wire.LetterSending, At: o.board.Tick(o.now)}
		actor.Save(o.board, a)
		o.audit("person.invited", a.Handle)
		letter = Letter{
			Kind: LetterInvite, To: auth.EmailOf(o.tx, a.Person), Link: core.link(o.tx, codeFor(a)),
			Board: o.board.Name, From: o.me.Handle,
		}
		answer.Actor = o.shapeActor(a)
		return nil
	})
	if err != nil {
		return nil, err
	}
	letter.report = func(state, problem string) {
		core.recordLetter(context.WithoutCancel(ctx), a, actor.Letter{State: state, Problem: problem, At: a.Letter.At})
	}
	core.options.Courier(letter)
	return answer, nil
}

func (core *Core) recordLetter(ctx context.Context, to *actor.Actor, letter actor.Letter) {
	core.report(ctx, "record how an invitation fared", core.store.Write(ctx, to.Board, func(tx *db.Tx) error {
		return core.stage(tx, to.Board, func(s *scene) error {
			if a := s.actor(to.ID); a != nil && a.Letter.At == letter.At { // Else a later one has been sent.
				a = new(*a)
				a.Letter = letter
				actor.Save(s.board, a)
				s.edited()
			}
			return nil
		})
	}))
}

func (s *scene) shapeInvitation(a *actor.Actor) *wire.Invitation {
	if !a.Pending || a.Letter.State == "" {
		return nil
	}
	shape := &wire.Invitation{State: a.Letter.State, Problem: a.Letter.Problem, At: db.Time(a.Letter.At)}
	if shape.State == wire.LetterSending && s.now-a.Letter.At > codeLife.Microseconds() {
		shape.State, shape.Problem = wire.LetterFailed, "The server stopped before it was sent."
	}
	return shape
}

// arrive notes that an invited person has come.
func (s *scene) arrive(a *actor.Actor) {
	a.Pending, a.Letter = false, actor.Letter{}
	actor.Save(s.board, a)
	s.emit(event.Event{Kind: wire.EventActorJoined, Actor: a.ID})
}
