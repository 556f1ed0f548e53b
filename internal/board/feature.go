package board

import (
	"context"

	"aboard/internal/store"
	"aboard/internal/wire"
)

// Feature is how a package joins in what the kernel and other features do. Every part but Name is optional.
// Parts are called in the order of Core.Features, inside the transaction that they are given.
type Feature struct {
	Name string
	// Tables are those that it owns. A test checks that each is in some Exports, Texts and Sweeps, or says why not.
	Tables  []store.Table
	Exports []Export
	Texts   []Texts
	Sweeps  []Sweep

	// Run does background work until ctx ends.
	Run func(ctx context.Context)
	// OnMessage follows every new message, also one that the board or a webhook writes.
	OnMessage func(*Tx, *store.Message)
	// CheckPost can refuse a caller's post, before anything is written.
	CheckPost func(*Op, *Post) error
	// OnPost follows a message that a caller posted. It may warn, and cannot refuse.
	OnPost func(*Op, *Post)
	// EditMessages must call edit, which deletes or masks the text of these messages.
	EditMessages func(tx *Tx, seqs []int64, edit func())
	// OnDelete follows the deletion of a message.
	OnDelete func(*Op, *store.Message)
	// ResolveKeys can rewrite the keys that a hand asks to hold, and OnHold follows with those that it newly holds.
	ResolveKeys func(op *Op, keys []string) ([]string, error)
	OnHold      func(op *Op, keys []string)
	// OnLeave follows the end of a status that has tasks, and gets the hand as it was.
	// asked is set if the hand cleared that status itself, and so needs no telling.
	OnLeave func(tx *Tx, h *store.Hand, asked bool)
	// OnClose follows the closing of a hand, or its making room for another.
	OnClose func(tx *Tx, hand string)
	// Describe fills in its part of the details of each message.
	Describe func(tx *Tx, messages []*store.Message, details []Details)
	// Steps gives its steps past an agent's cursors, each with its Seq, and counts those that it leaves out.
	// It is called only after Tx.MarkStep.
	Steps func(op *Op, told store.Cursors) (steps []wire.Step, more int)
	// Needs lists the messages that need a person, besides their words and the open flags.
	Needs func(*Op) []int64
	// OnRemove adds to the plan what ends with an actor or a channel.
	OnRemove func(*Op, *Removal)
	// Map gives its lists of a hand's map.
	Map func(*Op, *wire.Map) []*MapSection
	// Events gives events in (after, upTo] that are not stored as such. Only the feature's own streams get them.
	Events func(tx *Tx, after, upTo int64) []*store.Event
	// WarnAdmin warns an admin, in whoami and in the window, of what needs their attention.
	WarnAdmin func(*Op)
	// KeptIn names what it keeps under a channel, such as "memory", or gives "" if it keeps nothing there.
	KeptIn func(tx *Tx, channel string) string
}

// Details is what features add to a message, and to its word.
type Details struct {
	Task  *wire.Task
	Files []wire.File
	// Approval is the state of a request for approval.
	Approval string
	// ReservedAt is when a task began to be left to the hand that it is aimed at, or 0 if that is over.
	ReservedAt int64
}

// Export is a part of an admin's export.
type Export struct {
	Tables []string
	// Page gives the lines that follow a cursor, which starts at 0, and the next cursor, or 0 at the end.
	// upTo is the board's seq when the export began.
	Page func(op *Op, upTo, cursor int64) (lines []wire.ExportLine, next int64)
}

// Texts is a table that redaction covers.
type Texts struct {
	Table *store.TextTable
	// Also names the other tables that Find and Mask cover.
	Also []string
	// Counter picks the count that its rows add to.
	Counter func(*wire.Redacted) *int
	// Find, if set, takes the place of a search of the table's columns. It gives the rows that mask would change.
	Find func(op *Op, q store.TextQuery, mask func(string) string) []store.TextRow
	// Mask saves rows whose Texts have been masked.
	Mask func(op *Op, rows []store.TextRow, mask func(string) string)
	// Hidden, if set, lists the places that the caller may not read.
	Hidden func(*Op) []string
	// Readable, if set, says whether the caller can read the match in a row that is in no hidden place.
	Readable func(op *Op, row store.TextRow, mask func(string) string) bool
}

// Sweep deletes what has expired. Expiry is judged when something is read, so a sweep changes no answer.
// It does a slice of the work, and is called until it changes nothing. Set one of Board and Global.
type Sweep struct {
	Tables []string
	Board  func(*Tx) // for each board
	Global func(*store.GlobalTx)
}

// EditMessages runs edit, which deletes or masks the text of these messages, and lets the features follow.
func (tx *Tx) EditMessages(seqs []int64, edit func()) {
	for _, f := range tx.Core.Features {
		if inner := edit; f.EditMessages != nil {
			edit = func() { f.EditMessages(tx, seqs, inner) }
		}
	}
	edit()
}
