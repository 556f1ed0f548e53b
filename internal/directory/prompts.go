package directory

import (
	"slices"
	"time"

	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/wire"
)

// Prompts are the hands of a person's own agents that have stopped at a prompt.
type Prompts struct {
	// Due have waited long enough to need the person, the longest first.
	Due []Prompt
	// NextIn is how long it is until one more is due, or 0 if no other waits. No event marks that time.
	NextIn time.Duration
}

// Prompt is a hand that waits for its user.
type Prompt struct {
	Agent wire.Actor
	Hand  wire.Hand
}

// addPrompts finds the caller's prompts among the overview's actors, and counts those that are due.
func (o *Overview) addPrompts(op *board.Op) {
	for _, agent := range o.Actors {
		if agent.Owner != op.Me().Handle {
			continue
		}
		for _, hand := range agent.Hands {
			switch in := hand.NeedsAt.Sub(db.Time(op.Now)); {
			case hand.NeedsAt.IsZero():
			case in <= 0:
				o.Prompts.Due = append(o.Prompts.Due, Prompt{agent, hand})
			case o.Prompts.NextIn == 0 || in < o.Prompts.NextIn:
				o.Prompts.NextIn = in
			}
		}
	}
	slices.SortStableFunc(o.Prompts.Due, func(a, b Prompt) int { return a.Hand.NeedsAt.Compare(b.Hand.NeedsAt) })
	o.Needs += len(o.Prompts.Due)
}
