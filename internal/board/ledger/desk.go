package ledger

import (
	"sync"

	"aboard/internal/db"
)

// Hands, follows and the ends of channels are read by every call, and change
// with most writes. So a node keeps them on a desk, and writes through it. A
// desk is good for one turn of its board, which every such write advances. A
// transaction that finds another turn, as after another node's write, reads the tables.
var desks struct {
	sync.RWMutex
	boards  map[string]*desk
	entries int
}

type desk struct {
	turn    int64
	next    int64 // the turn that this node is committing
	entries map[entry]any
}

// dropped stands, among a transaction's notes, for an entry that no longer holds.
type dropped struct{}

// nextTurn is greater than turn. Its low bits are random, so that two histories
// of one board, as after a restore, do not share turns.
func nextTurn(turn int64) int64 {
	const luck = 1<<20 - 1
	return (turn | luck) + 1 + db.RandomVersion()&luck
}

// Kept returns what is known under a kind and a key, calling load if nothing is.
// Whatever changes the rows behind it calls Keep or Drop. The result is shared, and must not be changed.
func Kept[T any](b *Board, kind, key string, load func() T) T {
	at := entry{kind, key}
	known, noted := b.notes[at]
	if !noted && !b.cleared {
		desks.RLock()
		if d := desks.boards[b.ID]; d != nil && d.turn == b.turn {
			known = d.entries[at]
		}
		desks.RUnlock()
	}
	value, ok := known.(T)
	if !ok {
		value = load()
		b.Learn(kind, key, value)
	}
	return value
}

// Learn notes a value that has just been read.
func (b *Board) Learn(kind, key string, value any) {
	if b.Tx.Writing() {
		b.note(entry{kind, key}, value)
		return
	}
	desks.Lock()
	defer desks.Unlock()
	d := desks.boards[b.ID]
	if d == nil || d.turn < b.turn && d.next != b.turn || desks.entries >= maxEntries {
		d = newDesk(b.ID, b.turn)
	}
	if d.turn == b.turn {
		d.put(entry{kind, key}, value)
	}
}

// Keep notes a value that has just been written.
func (b *Board) Keep(kind, key string, value any) {
	b.save()
	b.note(entry{kind, key}, value)
}

// Drop follows a write that outdates a value.
func (b *Board) Drop(kind, key string) { b.Keep(kind, key, dropped{}) }

// DropAll follows a write that may outdate any.
func (b *Board) DropAll() {
	b.save()
	b.notes, b.cleared = nil, true
}

func (b *Board) note(at entry, value any) {
	if b.notes == nil {
		b.notes = map[entry]any{}
	}
	b.notes[at] = value
}

// advance returns the board's new turn, to which the desk moves if the commit succeeds.
func (b *Board) advance() int64 {
	next := nextTurn(b.turn)
	desks.Lock()
	defer desks.Unlock()
	if d := desks.boards[b.ID]; d != nil {
		d.next = next
	}
	b.Tx.AfterCommit(func() {
		desks.Lock()
		defer desks.Unlock()
		d := desks.boards[b.ID]
		if d == nil || d.turn != b.turn || b.cleared || desks.entries >= maxEntries {
			d = newDesk(b.ID, next)
		}
		d.turn = next
		for at, value := range b.notes {
			d.put(at, value)
		}
	})
	return next
}

func newDesk(board string, turn int64) *desk {
	if desks.boards == nil || desks.entries >= maxEntries || len(desks.boards) >= maxEntries {
		desks.boards, desks.entries = map[string]*desk{}, 0
	}
	if old := desks.boards[board]; old != nil {
		desks.entries -= len(old.entries)
	}
	desks.boards[board] = &desk{turn: turn, entries: map[entry]any{}}
	return desks.boards[board]
}

func (d *desk) put(at entry, value any) {
	desks.entries -= len(d.entries)
	d.entries[at] = value
	desks.entries += len(d.entries)
}
