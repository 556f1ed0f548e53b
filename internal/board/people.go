package board

import (
	"context"
	"strings"

	"aboard/internal/board/actor"
	"aboard/internal/board/auth"
	"aboard/internal/fault"
	"aboard/internal/wire"
)

// People lists the board's people for an admin, with their addresses and open invitations.
func (core *Core) People(ctx context.Context, c Caller) (*wire.People, error) {
	return look(ctx, core, c, admins, func(o *op, list *wire.People) error {
		for _, a := range actor.All(o.board) {
			if a.Human() {
				list.People = append(list.People, wire.Person{
					Actor: o.shapeActor(a), Email: auth.EmailOf(o.tx, a.Person), Invitation: o.shapeInvitation(a),
				})
			}
		}
		return nil
	})
}

// findPerson returns a copy of the active person that an admin named.
func (s *scene) findPerson(ref string) (*actor.Actor, error) {
	a, err := actor.Find(s.board, ref)
	switch {
	case err != nil:
		return nil, err
	case !a.Human():
		return nil, fault.New(fault.NotFound, "@%s is an agent, and no person has that handle.", a.Handle)
	case !a.Active():
		return nil, errRetired(a)
	}
	return new(*a), nil
}

func parseRole(typed string) (string, error) {
	role := strings.ToLower(strings.TrimSpace(typed))
	if role != actor.Member && role != actor.Admin {
		return "", fault.New(fault.Invalid, "role must be admin or member.")
	}
	return role, nil
}

// SetRole makes a person an admin or a member. An admin who becomes a member loses their key and open invitations.
func (core *Core) SetRole(ctx context.Context, c Caller, ref string, change wire.RoleChange) (*wire.OneActor, error) {
	return act(ctx, core, c, admins, func(o *op, answer *wire.OneActor) error {
		role, err := parseRole(change.Role)
		if err != nil {
			return err
		}
		a, err := o.findPerson(ref)
		if err != nil {
			return err
		}
		if a.Role == actor.Owner {
			return fault.New(fault.Forbidden, "A board's owner is an admin for good.")
		}
		if a.Role == actor.Admin && role == actor.Member {
			ends := o.endsOfAdmin(a)
			o.endInvitations(ends, a)
			answer.Ends = ends.carryOut(change.DryRun)
		}
		if a.Role != role && !change.DryRun {
			a.Role = role
			actor.Save(o.board, a)
			o.audit("person.made-"+role, a.Handle)
		}
		answer.Actor = o.shapeActor(a)
		return nil
	})
}

// RemovePerson takes a person off the board, with all that they made.
func (core *Core) RemovePerson(ctx context.Context, c Caller, ref string, dryRun bool) (*wire.OneActor, error) {
	return act(ctx, core, c, admins, func(o *op, answer *wire.OneActor) error {
		a, err := o.findPerson(ref)
		if err != nil {
			return err
		}
		if a.Role == actor.Owner {
			return fault.New(fault.Forbidden, "A board's owner cannot be removed.")
		}
		if answer.Ends = o.endsOfPerson(a).carryOut(dryRun); !dryRun {
			o.retire(a)
			o.audit("person.removed", a.Handle)
		}
		answer.Actor = o.shapeActor(a)
		return nil
	})
}
