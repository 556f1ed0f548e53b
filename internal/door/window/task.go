package window

import (
	"context"
	"strconv"

	"aboard/internal/board"
	"aboard/internal/inbox"
	"aboard/internal/wire"
)

// taskDetails is what the row of a task shows from outside its own message.
type taskDetails struct {
	// Closing is the reply that closed it.
	Closing *wire.Message
	// Taker is the hand that has it, and States the state of other tasks by seq. Only the Work page has these.
	Taker  *wire.Hand
	States map[int64]string
}

// addClosings gives each done task among the rows its closing reply.
func addClosings(ctx context.Context, messages *inbox.Service, c board.Caller, rows []row) error {
	for i, r := range rows {
		if r.Task == nil || r.Task.DoneIn == 0 {
			continue
		}
		found, err := messages.Message(ctx, c, strconv.FormatInt(r.Task.DoneIn, 10))
		if err != nil {
			return err
		}
		rows[i].Closing = &found.Message
	}
	return nil
}

// takerOf returns the hand that has a task, or nil.
func (r *reader) takerOf(t *wire.Task) *wire.Hand {
	if actor := r.named[t.By]; actor != nil {
		for i, hand := range actor.Hands {
			if hand.Name == t.Hand {
				return &actor.Hands[i]
			}
		}
	}
	return nil
}
