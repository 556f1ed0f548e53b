package account

import (
	"cmp"
	"context"
	"strings"

	"github.com/google/uuid"

	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/fault"
	"aboard/internal/handle"
	"aboard/internal/store"
	"aboard/internal/wire"
)

// Invite puts a person on the board, and sends them a sign-in link.
func (s *Service) Invite(ctx context.Context, c board.Caller, invite wire.Invite) (*wire.OneActor, error) {
	return s.invite(ctx, c, func(op *board.Op) (*store.Actor, error) {
		email, err := checkEmail(invite.Email)
		if err != nil {
			return nil, err
		}
		role, err := checkRole(cmp.Or(strings.TrimSpace(invite.Role), store.RoleMember))
		if err != nil {
			return nil, err
		}
		err = cmp.Or(checkNewcomer(op, email), checkRoomForActor(op.Tx), checkRoomForBoard(op.Tx, email))
		if err != nil {
			return nil, err
		}
		name, err := personHandle(invite.Handle, email)
		if err != nil {
			return nil, err
		}
		free := handle.Free(name, handleTaken(op.Tx))
		if strings.TrimSpace(invite.Handle) != "" && free != name {
			return nil, errTaken(name, free, "")
		}
		a := &store.Actor{
			ID: uuid.NewString(), Board: op.BoardID, Handle: free, Person: op.EnsurePerson(email),
			Role: role, Sponsor: c.ActorID, Pending: true, CreatedAt: op.Now,
		}
		addActor(op.Tx, a)
		return a, nil
	})
}

func checkNewcomer(op *board.Op, email string) error {
	person := op.PersonWithEmail(email)
	same := op.ListActorsEver(func(a store.Actor) bool { return person != "" && a.Person == person && a.Active() })
	switch {
	case len(same) == 0:
		return nil
	case same[0].Pending:
		return fault.New(fault.Conflict,
			"That person is invited already, as @%s. Resend their invitation instead.", same[0].Handle)
	}
	return fault.New(fault.Conflict,
		"That person is on this board already, as @%s. They can ask for a new link on the sign-in page.",
		same[0].Handle)
}

// Resend sends a new link to a person who has not yet signed in.
func (s *Service) Resend(ctx context.Context, c board.Caller, ref string) (*wire.OneActor, error) {
	if err := cmp.Or(board.Admins(c), s.emails.Take(c.ActorID, s.core.Now())); err != nil {
		return nil, err
	}
	return s.invite(ctx, c, func(op *board.Op) (*store.Actor, error) {
		a, err := findPerson(op, ref)
		if err == nil && !a.Pending {
			err = fault.New(fault.Conflict,
				"@%s has signed in already. They can ask for a new link on the sign-in page.", a.Handle)
		}
		return a, err
	})
}

// invite sends an email to the person that find gives, and records what becomes of it.
func (s *Service) invite(
	ctx context.Context, c board.Caller, find func(*board.Op) (*store.Actor, error),
) (*wire.OneActor, error) {
	var email Email
	answer, err := board.Write(ctx, s.core, c, board.Admins, func(op *board.Op, answer *wire.OneActor) error {
		a, err := find(op)
		if err != nil {
			return err
		}
		a.Invitation = store.Invitation{State: wire.InvitationSending, At: op.NextTime()}
		op.SaveActor(a)
		op.Audit("person.invited", a.Handle)
		email = Email{
			Kind: EmailInvite, To: op.EmailOf(a.Person), Link: s.issueLink(op.GlobalTx, codeFor(a)),
			Board: op.BoardName(), From: c.Handle,
			report: func(state, problem string) { s.recordInvitation(context.WithoutCancel(ctx), a, state, problem) },
		}
		answer.Actor = op.ShapeActor(a)
		return nil
	})
	if err == nil {
		s.options.SendEmail(email)
	}
	return answer, err
}

func (s *Service) recordInvitation(ctx context.Context, to *store.Actor, state, problem string) {
	err := s.core.WriteBoard(ctx, to.Board, func(tx *board.Tx) error {
		if a := tx.Actor(to.ID); a != nil && a.Invitation.At == to.Invitation.At { // Else a later one has been sent.
			a.Invitation.State, a.Invitation.Problem = state, problem
			tx.SaveActor(a)
			tx.Edited()
		}
		return nil
	})
	s.core.Report(ctx, "record what became of an invitation", err)
}

func shapeInvitation(a *store.Actor, now int64) *wire.Invitation {
	sent := a.Invitation
	if !a.Pending || sent.State == "" {
		return nil
	}
	if sent.State == wire.InvitationSending && now-sent.At > codeLife.Microseconds() {
		sent.State, sent.Problem = wire.InvitationFailed, "The server stopped before it was sent."
	}
	return &wire.Invitation{State: sent.State, Problem: sent.Problem, At: db.Time(sent.At)}
}
