package board

import (
	"context"
	"time"

	"aboard/internal/fault"
	"aboard/internal/pubsub"
	"aboard/internal/store"
)

// maxListeners bounds an actor's open streams and waits.
const maxListeners = 64

// Listen makes the caller live, as this listener, until leave is called.
// elsewhere is how many listeners its actor has on other nodes.
func (core *Core) Listen(ctx context.Context, c Caller, l store.Listener, elsewhere int) (leave func(), err error) {
	l.Actor, l.Hand = c.ActorID, c.HandID
	entered, err := core.Presence.Enter(ctx, c.BoardID, &l, maxListeners-elsewhere)
	if !entered {
		problem := fault.New(fault.RateLimited,
			"An actor can have %d streams and waits open at once. Close one first.", maxListeners)
		problem.RetryAfter = time.Second
		return nil, problem
	}
	leave = func() {
		core.Store.Touch(c.HandID) // A hand that listened until now is not idle.
		core.Presence.Leave(c.BoardID, &l)
	}
	if err != nil {
		leave()
		return nil, err
	}
	return leave, nil
}

// ReadStateChanged tells the actor's own streams, if it has any, that its counts or following in a channel changed.
func (op *Op) ReadStateChanged(channel string) {
	if op.Online().Live(op.Caller.ActorID) {
		op.Publish(pubsub.ReadMarkMoved, op.Caller.ActorID, channel)
	}
}
