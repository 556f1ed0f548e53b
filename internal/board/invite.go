package board

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/google/uuid"

	"aboard/internal/board/actor"
	"aboard/internal/board/auth"
	"aboard/internal/fault"
	"aboard/internal/handle"
	"aboard/internal/wire"
)

// Invite puts a person on the board, and sends them a sign-in link.
func (core *Core) Invite(ctx context.Context, c Caller, invite wire.Invite) (*wire.OneActor, error) {
	var letter Letter
	answer, err := act(ctx, core, c, admins, func(o *op, answer *wire.OneActor) error {
		email, err := auth.Email(invite.Email)
		if err != nil {
			return err
		}
		a := &actor.Actor{ID: uuid.NewString(), Board: o.board.ID, Sponsor: o.me.ID, Pending: true, CreatedAt: o.now}
		if a.Role = cmp.Or(strings.ToLower(strings.TrimSpace(invite.Role)), actor.Member); a.Role != actor.Member && a.Role != actor.Admin {
			return fault.New(fault.Invalid, "role must be admin or member.")
		}
		if person := auth.PersonAt(o.tx, email); person != "" {
			if i := slices.IndexFunc(actor.All(o.board), func(a *actor.Actor) bool { return a.Person == person }); i >= 0 {
				return fault.New(fault.Conflict, "That person is on this board already, as @%s. They can ask for a new link on the sign-in page.",
					actor.All(o.board)[i].Handle)
			}
		}
		if a.Handle, err = personHandle(invite.Handle, email); err != nil {
			return err
		}
		if strings.TrimSpace(invite.Handle) != "" && actor.Named(o.board, a.Handle) != nil {
			return actor.Taken(o.board, a.Handle, "")
		}
		a.Handle, a.Person = actor.Free(o.board, a.Handle), auth.Enrol(o.tx, email, o.now)
		o.admit(a)
		o.audit("person.invited", a.Handle)
		letter = Letter{Kind: LetterInvite, To: email, Link: core.link(o.tx, codeFor(a)), Board: o.board.Name, From: o.me.Handle}
		answer.Actor = o.shapeActor(a)
		return nil
	})
	if err == nil {
		core.options.Courier(letter)
	}
	return answer, err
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

// RemovePerson takes a person off the board, with the boarding key, tokens, webhooks and open invitations that they
// made. The agents that they boarded are retired, and those that joined with their key pass to the board's owner.
func (core *Core) RemovePerson(ctx context.Context, c Caller, ref string) (*wire.OneActor, error) {
	return act(ctx, core, c, admins, func(o *op, answer *wire.OneActor) error {
		found, err := actor.Find(o.board, ref)
		switch {
		case err != nil:
			return err
		case !found.Human():
			return fault.New(fault.NotFound, "@%s is an agent, and no person has that handle. Retire it instead.", found.Handle)
		case !found.Active():
			return errRetired(found)
		case found.Role == actor.Owner:
			return fault.New(fault.Forbidden, "A board's owner cannot be removed.")
		}
		a := new(*found)
		for _, other := range actor.All(o.board) {
			if other.Sponsor == a.ID {
				o.disown(new(*other))
			}
		}
		for _, token := range auth.IssuedBy(o.tx, o.board.ID, a.ID) {
			o.revokeToken(token.ID)
		}
		o.retire(a)
		o.endHooks(a.ID)
		o.audit("person.removed", a.Handle)
		answer.Actor = o.shapeActor(a)
		return nil
	})
}

// disown deals with an actor whose sponsor is being removed.
func (o *op) disown(a *actor.Actor) {
	switch {
	case a.Pending:
		o.retire(a)
		o.audit("person.removed", a.Handle)
	case a.ByKey:
		a.Sponsor = actor.BoardOwner(o.board).ID
		actor.Save(o.board, a)
	case !a.Human():
		o.retire(a)
		o.audit("agent.retired", a.Handle)
	}
}
