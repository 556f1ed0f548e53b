package redact

import (
	"slices"

	"aboard/internal/board"
	"aboard/internal/store"
	"aboard/internal/wire"
)

// coreTexts covers the store's own tables.
var coreTexts = []board.Texts{
	{
		Table: store.MessageTexts, Mask: maskMessages, Hidden: hiddenThreads,
		Counter: func(counts *wire.Redacted) *int { return &counts.Messages },
	},
	{
		Table: store.StatusTexts, Mask: maskStatuses, Readable: statusReadable,
		Counter: func(counts *wire.Redacted) *int { return &counts.Statuses },
	},
	{
		Table: store.TopicTexts, Mask: maskTopics,
		Counter: func(counts *wire.Redacted) *int { return &counts.Topics },
	},
}

func hiddenThreads(op *board.Op) (ids []string) {
	viewer := op.Viewer
	viewer.Reads = true // A token that only posts can still take back its own words.
	for _, c := range op.ListChannels() {
		if !viewer.Sees(c) {
			ids = append(ids, c.ID)
		}
	}
	return ids
}

func maskMessages(op *board.Op, rows []store.TextRow, _ func(string) string) {
	op.EditMessages(store.TextSeqs(rows), func() {
		for _, row := range rows {
			op.SaveTexts(row)
		}
	})
}

// statusReadable: others see a hand's status while it lasts, and not the keys that it has lost or wants.
func statusReadable(op *board.Op, row store.TextRow, mask func(string) string) bool {
	if row.Writer == op.Caller.ActorID {
		return true
	}
	h := op.Hand(row.Subject)
	return slices.ContainsFunc(append(h.Holds, h.Status, h.Where.String()),
		func(text string) bool { return mask(text) != text })
}

func maskStatuses(op *board.Op, rows []store.TextRow, mask func(string) string) {
	for _, row := range rows {
		op.MaskStatus(row.Subject, mask)
	}
}

// maskWants masks the caller's own keys where the board has recorded that another's hand waits for them.
func maskWants(op *board.Op, hand string, mask func(string) string) {
	h := op.Hand(hand)
	old := slices.Clone(h.Wants)
	for i, want := range old {
		if want.Actor == op.Caller.ActorID {
			h.Wants[i].Key = mask(want.Key)
		}
	}
	if !slices.Equal(old, h.Wants) {
		op.SaveStatus(h)
	}
}

func maskTopics(op *board.Op, rows []store.TextRow, mask func(string) string) {
	for _, row := range rows {
		c := op.Channel(row.Subject)
		c.Topic = mask(c.Topic)
		op.SaveChannel(c)
		op.AddEvent(store.Event{Kind: wire.EventChannelUpdated, Actor: row.Writer, Channel: c.ID})
	}
}
