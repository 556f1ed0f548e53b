package account

import (
	"context"

	"aboard/internal/board"
	"aboard/internal/fault"
	"aboard/internal/store"
	"aboard/internal/wire"
)

// People lists the board's people for an admin, with their addresses and open invitations.
func (s *Service) People(ctx context.Context, c board.Caller) (*wire.People, error) {
	return board.Read(ctx, s.core, c, board.Admins, func(op *board.Op, list *wire.People) error {
		for _, a := range op.ListActors() {
			if a.Human() {
				list.People = append(list.People, wire.Person{
					Actor: op.ShapeActor(a), Email: op.EmailOf(a.Person), Invitation: shapeInvitation(a, op.Now),
				})
			}
		}
		return nil
	})
}

// SetRole makes a person an admin or a member. An admin who becomes a member loses their key and open invitations.
func (s *Service) SetRole(
	ctx context.Context, c board.Caller, ref string, change wire.RoleChange,
) (*wire.OneActor, error) {
	return board.Write(ctx, s.core, c, board.Admins, func(op *board.Op, answer *wire.OneActor) error {
		role, err := checkRole(change.Role)
		if err != nil {
			return err
		}
		a, err := findPerson(op, ref)
		if err != nil {
			return err
		}
		if a.Role == store.RoleOwner {
			return fault.New(fault.Forbidden, "A board's owner is an admin for good.")
		}
		if a.Role == store.RoleAdmin && role == store.RoleMember {
			r := &board.Removal{Actor: a}
			endKey(op, r)
			endInvitations(op, r)
			answer.Ends = r.Run(change.DryRun)
		}
		if a.Role != role && !change.DryRun {
			a.Role = role
			op.SaveActor(a)
			op.Audit("person.made-"+role, a.Handle)
		}
		answer.Actor = op.ShapeActor(a)
		return nil
	})
}
