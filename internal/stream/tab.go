package stream

import (
	"context"
	"time"

	"aboard/internal/board"
	"aboard/internal/store"
)

// tabLife is how long a tab counts as watching unless it says so again.
const tabLife = 45 * time.Second

// SetTabChannel makes a person live on the channel that one of their tabs shows. An empty ref ends that.
func (s *Service) SetTabChannel(ctx context.Context, c board.Caller, tab, ref string) error {
	l := &store.Listener{
		Actor: c.ActorID, Hand: c.HandID, Tab: store.HandID(c.ActorID, tab),
		Until: s.core.Now().Add(tabLife).UnixMicro(),
	}
	err := s.core.View(ctx, c, board.People, func(op *board.Op) error {
		if ref == "" {
			return nil
		}
		shown, err := op.FindChannel(ref)
		if err == nil {
			l.Channels = []string{shown.ID}
		}
		return err
	})
	if err != nil {
		return err
	}
	return s.core.Presence.View(ctx, c.BoardID, l)
}
