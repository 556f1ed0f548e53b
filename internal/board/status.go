package board

import (
	"context"
	"strings"
	"time"

	"aboard/internal/board/hand"
	"aboard/internal/db"
	"aboard/internal/fault"
	"aboard/internal/wire"
)

// SetStatus gives the hand a line, and takes its keys: all of them or none.
func (core *Core) SetStatus(ctx context.Context, c Caller, set wire.SetStatus) (*wire.StatusSet, error) {
	return act(ctx, core, c, posters, func(o *op, answer *wire.StatusSet) error {
		text, keys, life, err := o.newLine(set)
		if err != nil {
			return err
		}
		if o.refusal = o.checkHolds(keys); o.refusal != nil {
			return nil
		}
		if len(set.Holds) > 0 && c.sharesHand() {
			o.warn(wire.WarnSharedHand, "This is your default hand, so every caller that names no hand shares these keys. Send X-Aboard-Hand to hold them alone.")
		}
		o.lineChanging(o.hand)
		if text == "" {
			answer.Released = o.hand.Clear(o.board)
			answer.Status = wire.Status{Holds: []string{}, ExpiresAt: db.Time(o.now)}
			return nil
		}
		answer.Released = o.hand.Set(o.board, text, keys, life, o.now)
		answer.Status = *o.hand.Line(o.now)
		if len(keys) > 0 {
			o.signal(wordsChanged, o.me.ID, "") // A wait of this hand now has an expiry to end at.
		}
		return nil
	})
}

// newLine fills in what a call leaves out from the line as it is. The text is empty if nothing is left of the line.
func (o *op) newLine(set wire.SetStatus) (text string, keys []string, life time.Duration, err error) {
	h := o.hand
	keys, life = h.Holds, hand.DefaultLife
	if set.TTL != nil {
		if *set.TTL < 1 || *set.TTL > int(hand.MaxLife.Seconds()) {
			return "", nil, 0, fault.New(fault.Invalid, "ttl must be from 1 to 86,400 seconds (24 hours).")
		}
		life = time.Duration(*set.TTL) * time.Second
	} else if set.Holds == nil && len(keys) > 0 {
		life = max(life, time.Duration(h.ExpiresAt-o.now)*time.Microsecond) // A new text cuts no hold short.
	}
	if set.Holds != nil {
		if keys, err = hand.Keys(set.Holds); err != nil {
			return "", nil, 0, err
		}
	}
	if set.Text != nil {
		if text, err = hand.Line("text", *set.Text); err != nil {
			return "", nil, 0, err
		}
	} else if h.Status != lineFor(h.Holds) {
		text = h.Status
	}
	switch {
	case set.Holds == nil && set.TTL == nil && text == "", set.Text == nil && set.Holds == nil && set.TTL == nil:
		err = fault.New(fault.Invalid, "Give text, holds or ttl. To end a status, clear it.")
	case text == "" && len(keys) > 0:
		text = lineFor(keys)
	case text == "" && !h.Working(o.now):
		err = fault.New(fault.Invalid,
			"This hand has no status to change; it may have expired. Give text, and the holds that you still need.")
	}
	return text, keys, life, err
}

// lineChanging comes before a hand's line changes or ends. It wakes the waits of those who may want its keys.
func (s *scene) lineChanging(h *hand.Hand) {
	s.signal(statusChanged, h.Actor, "")
	if len(h.Holds) == 0 {
		return
	}
	for _, id := range hand.Wanting(s.board) {
		s.signal(wordsChanged, id, "")
	}
}

// lineFor is the text of a line that was given keys alone.
func lineFor(keys []string) string { return shorten("holding "+strings.Join(keys, ", "), hand.MaxLine) }

// ClearStatus ends the hand's line, and frees its keys.
func (core *Core) ClearStatus(ctx context.Context, c Caller) (*wire.Released, error) {
	return act(ctx, core, c, posters, func(o *op, answer *wire.Released) error {
		if o.hand.Working(o.now) {
			o.lineChanging(o.hand)
		}
		answer.Released = o.hand.Clear(o.board)
		return nil
	})
}
