package board

import (
	"cmp"
	"context"
	"time"

	"aboard/internal/db"
	"aboard/internal/fault"
	"aboard/internal/holdkey"
	"aboard/internal/input"
	"aboard/internal/store"
	"aboard/internal/wire"
)

const defaultStatusLife = time.Hour

// SetStatus gives the hand a status, and takes its keys: all of them or none.
func (core *Core) SetStatus(ctx context.Context, c Caller, set wire.SetStatus) (*wire.StatusSet, error) {
	var refused []store.Want
	answer, err := Write(ctx, core, c, Posters, func(op *Op, answer *wire.StatusSet) error {
		text, keys, life, err := op.newStatus(set)
		if err != nil {
			return err
		}
		refused, err = op.checkHolds(keys)
		if err != nil {
			return err
		}
		if len(set.Holds) > 0 && c.SharesHand() {
			op.Warn(wire.WarnSharedHand, "This is your default hand, so every caller that names no hand "+
				"shares these keys. Send X-Aboard-Hand to hold them alone.")
		}
		op.saveHand()
		h := op.MyHand()
		for _, f := range op.Core.Features {
			if f.OnHold != nil {
				f.OnHold(op, h.Lacks(keys))
			}
		}
		if text == "" {
			answer.Released = h.ClearStatus()
		} else {
			answer.Released = h.SetStatus(text, keys, life, op.Now)
		}
		op.SaveStatus(h)
		answer.Status = *cmp.Or(op.shapeStatus(h), &wire.Status{Holds: []string{}, ExpiresAt: db.Time(op.Now)})
		return nil
	})
	if fault.Is(err, fault.Held) {
		// The hand is told when these are free, also if that has happened meanwhile.
		err = cmp.Or(core.Update(ctx, c, Posters, func(op *Op) error { return op.saveWants(refused) }), err)
	}
	return answer, err
}

// newStatus fills in what a call leaves out from the status as it is. The text is empty if nothing is left of it.
func (op *Op) newStatus(set wire.SetStatus) (text string, keys []string, life time.Duration, err error) {
	h := op.MyHand()
	keys, life = h.Holds, defaultStatusLife
	if set.TTL != nil {
		if *set.TTL < 1 || *set.TTL > int(store.MaxStatusLife.Seconds()) {
			return "", nil, 0, fault.New(fault.Invalid, "ttl must be from 1 to 86,400 seconds (24 hours).")
		}
		life = time.Duration(*set.TTL) * time.Second
	} else if set.Holds == nil && len(keys) > 0 || len(h.Tasks) > 0 {
		life = max(life, op.lifeLeft(h)) // A new text cuts no hold or task short.
	}
	if set.Holds != nil {
		keys, err = op.cleanKeys(set.Holds)
	}
	if set.Text != nil && err == nil {
		text, err = input.Line("text", *set.Text)
	} else {
		text = OwnText(h)
	}
	switch {
	case err != nil:
	case set.Holds == nil && set.TTL == nil && (text == "" || set.Text == nil):
		err = fault.New(fault.Invalid, "Give text, holds or ttl. To end a status, clear it.")
	case text == "" && len(keys)+len(h.Tasks) > 0:
		text = defaultText(keys, h)
	case text == "" && !h.Working(op.Now):
		err = fault.New(fault.Invalid,
			"This hand has no status to change; it may have expired. Give text, and the holds that you still need.")
	}
	return text, keys, life, err
}

// cleanKeys checks the keys that a hand asks for, and lets the features fill them in.
func (op *Op) cleanKeys(asked []string) ([]string, error) {
	keys, err := holdkey.Clean(asked)
	for _, f := range op.Core.Features {
		if f.ResolveKeys != nil && err == nil {
			keys, err = f.ResolveKeys(op, keys)
		}
	}
	return keys, err
}

// ClearStatus ends the hand's status, and frees its keys and its tasks.
func (core *Core) ClearStatus(ctx context.Context, c Caller) (*wire.Released, error) {
	return Write(ctx, core, c, Posters, func(op *Op, answer *wire.Released) error {
		h := op.MyHand()
		working := h.Working(op.Now)
		op.leaveTasks(h, true)
		if len(h.Tasks) > 0 {
			op.Warn(wire.WarnTaskOpen, "Task %s is open again, since it was part of that status. "+
				"If it is finished, reply to it with done: true.", JoinSeqs(h.TaskSeqs()))
		}
		answer.Released = h.ClearStatus()
		if working {
			op.SaveStatus(h)
		}
		return nil
	})
}
