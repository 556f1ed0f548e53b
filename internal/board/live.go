package board

import (
	"context"
	"time"

	"aboard/internal/board/hand"
	"aboard/internal/fault"
	"aboard/internal/presence"
)

// listen makes the caller live, as this listener, until leave is called.
func (core *Core) listen(ctx context.Context, c Caller, l *presence.Listener, elsewhere int) (leave func(), err error) {
	l.Actor, l.Hand = c.ActorID, c.hand
	entered, err := core.presence.Enter(ctx, c.BoardID, l, maxListeners-elsewhere)
	if !entered {
		problem := fault.New(fault.RateLimited, "An actor can have %d streams and waits open at once. Close one first.", maxListeners)
		problem.RetryAfter = time.Second
		return nil, problem
	}
	leave = func() {
		core.seen.Touch(c.hand, core.micros()) // A hand that listened until now is not idle.
		core.presence.Leave(c.BoardID, l)
	}
	if err != nil {
		leave()
		return nil, err
	}
	return leave, nil
}

// viewLife is how long a tab counts as watching unless it says so again.
const viewLife = 45 * time.Second

// View makes a person live on the channel that one of their tabs shows. An empty ref ends that.
func (core *Core) View(ctx context.Context, c Caller, tab, ref string) error {
	if err := people(c); err != nil {
		return err
	}
	l := &presence.Listener{Actor: c.ActorID, Hand: c.hand, Tab: hand.ID(c.ActorID, tab), Until: core.Now().Add(viewLife).UnixMicro()}
	if ref != "" {
		err := core.watch(ctx, c.BoardID, func(s *scene) error {
			s.viewer = c.viewer()
			shown, err := s.findChannel(ref)
			if err == nil {
				l.Channels = []string{shown.ID}
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return core.presence.View(ctx, c.BoardID, l)
}
