package board

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"aboard/internal/input"
	"aboard/internal/store"
)

// A taken task is part of its hand's status, and is open again when that ends. The other rules are in package task.

// renewEvery keeps a session's hooks from writing at each of its tool calls.
const renewEvery = 5 * time.Minute

// defaultText is the text of a status that has keys or tasks, and was given no text.
func defaultText(keys []string, h *store.Hand) string {
	switch public := h.PublicTasks(); {
	case len(public) > 0:
		return Shorten("working on task "+JoinSeqs(public), input.MaxLine)
	case len(h.Tasks) > 0:
		return "working on a task"
	case len(keys) > 0:
		return Shorten("holding "+strings.Join(keys, ", "), input.MaxLine)
	}
	return ""
}

// JoinSeqs lists seqs for a sentence.
func JoinSeqs(seqs []int64) string {
	texts := make([]string, len(seqs))
	for i, seq := range seqs {
		texts[i] = strconv.FormatInt(seq, 10)
	}
	return strings.Join(texts, ", ")
}

// OwnText returns a hand's status line, or "" if the board made that up.
func OwnText(h *store.Hand) string {
	if h.Status == defaultText(h.Holds, h) {
		return ""
	}
	return h.Status
}

// MyTasks returns the tasks in the status of the caller's hand.
func (op *Op) MyTasks() []store.Taken { return op.MyHand().Tasks }

// AddToStatus puts a task in the status of the caller's hand, which then lasts at least an hour.
func (op *Op) AddToStatus(task store.Taken) {
	op.saveHand()
	h := op.MyHand()
	op.setTasks(h, append(op.MyTasks(), task), max(op.lifeLeft(h), defaultStatusLife))
}

// RemoveFromStatus takes a task out of a hand's status, which ends if nothing is left of it.
func (tx *Tx) RemoveFromStatus(hand string, seq int64) {
	h := tx.Hand(hand)
	tx.setTasks(h, slices.DeleteFunc(slices.Clone(h.Tasks), func(t store.Taken) bool { return t.Seq == seq }),
		tx.lifeLeft(h))
}

func (tx *Tx) lifeLeft(h *store.Hand) time.Duration {
	return time.Duration(max(h.ExpiresAt-tx.Now, 0)) * time.Microsecond
}

func (tx *Tx) setTasks(h *store.Hand, tasks []store.Taken, life time.Duration) {
	own := OwnText(h)
	h.Tasks = tasks
	if text := cmp.Or(own, defaultText(h.Holds, h)); text == "" {
		h.ClearStatus()
	} else {
		h.SetStatus(text, h.Holds, life, tx.Now)
	}
	tx.SaveStatus(h)
}

// leaveTasks tells the features that a hand's status is about to be cleared.
func (tx *Tx) leaveTasks(h *store.Hand, asked bool) {
	for _, f := range tx.Core.Features {
		if f.OnLeave != nil && len(h.Tasks) > 0 {
			f.OnLeave(tx, h, asked)
		}
	}
}

// abandon passes on the work of a hand that ends, if it has any unfinished: its tasks, and the words that it handled.
func (tx *Tx) abandon(id string) {
	h := tx.StoredHand(id)
	tx.leaveTasks(h, false)
	if len(h.Tasks) > 0 || len(h.Holds) > 0 && h.Working(tx.Now) {
		tx.ReviveWords(h)
	}
}

// endOverdue ends the statuses that have expired with a task. Their sessions may well have died.
func (tx *Tx) endOverdue() {
	if !tx.Overdue() {
		return
	}
	for _, id := range tx.TakeOverdue() {
		tx.abandon(id)
		tx.SaveStatus(tx.Hand(id))
	}
}

// endOverdue does that on the boards that nobody is calling, for the sake of waits, streams and webhooks.
func (core *Core) endOverdue(ctx context.Context) error {
	var boards []string
	err := core.Store.ReadGlobal(ctx, func(g *store.GlobalTx) error {
		boards = g.ListOverdueBoards()
		return nil
	})
	for _, id := range boards {
		err = errors.Join(err, core.WriteBackground(ctx, id, func(*Tx) error { return nil }))
	}
	return err
}

// Renew has a status with a task last for another hour.
func (core *Core) Renew(ctx context.Context, c Caller) error {
	isDue := func(op *Op) bool {
		h := op.MyHand()
		return len(h.Tasks) > 0 && op.lifeLeft(h) < defaultStatusLife-renewEvery
	}
	_, err := Read(ctx, core, c, Readers, func(op *Op, _ *struct{}) error {
		op.Deliver(isDue(op), func(op *Op) error {
			if h := op.MyHand(); isDue(op) {
				op.setTasks(h, h.Tasks, defaultStatusLife)
			}
			return nil
		})
		return nil
	})
	return err
}
