package account

import (
	"cmp"
	"context"

	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/phone"
	"aboard/internal/wire"
)

// OwnLink gives a person who is signed in a link that signs them in on another device.
func (s *Service) OwnLink(ctx context.Context, c board.Caller) (*wire.SignInLink, error) {
	if err := cmp.Or(board.People(c), s.emails.Take(c.ActorID, s.core.Now())); err != nil {
		return nil, err
	}
	var answer wire.SignInLink
	err := s.core.Update(ctx, c, board.People, func(op *board.Op) error {
		answer.Link = s.issueLink(op.GlobalTx, codeFor(op.Me()))
		answer.ExpiresAt = db.Time(op.Now + codeLife.Microseconds())
		return nil
	})
	if err != nil {
		return nil, err
	}
	answer.Problem = phone.OutOfReach(answer.Link)
	answer.QR, err = phone.QR(answer.Link)
	return &answer, err
}
