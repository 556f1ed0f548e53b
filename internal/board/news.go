package board

import (
	"cmp"
	"maps"
	"slices"
	"unicode/utf8"

	"aboard/internal/store"
	"aboard/internal/wire"
)

// How much one answer tells unasked.
const (
	maxWords     = 10
	wordsBudget  = 8000 // characters
	maxOverheard = 10
	maxChannels  = 100 // that previews are drawn from
	// maxRescan is how far a cursor may lag over things that are no news to its
	// hand. Short of that, reading them again is cheaper than a commit.
	maxRescan = 256
)

// news is the tail of an answer, and what must be saved once it has been told.
type news struct {
	wire.Tail
	words       []*store.Word // now shown
	hand        *store.Hand   // if its status has to be saved
	firstMap    bool
	moveCursors bool // that alone is worth a commit
}

func (n *news) needsSaving() bool {
	return len(n.words) > 0 || n.hand != nil || n.firstMap || n.moveCursors
}

// gatherNews works out what the hand should know. It writes nothing.
func (op *Op) gatherNews() *news {
	n := &news{}
	if !op.Caller.Human() {
		n.Since, n.Paused = &wire.Since{}, op.Paused()
		// With since off the map is asked for, as by a hook that passes it on to the model.
		if op.Viewer.Reads && (op.wantMap || op.MarksAsShown()) {
			n.firstMap = !op.Cursors(op.Caller.HandID).Mapped
		}
		if n.firstMap || op.wantMap && op.Viewer.Reads {
			n.Map = op.buildMap()
		}
		if op.MarksAsShown() {
			op.addWords(n)
			op.addPreviewsAndSteps(n)
		}
	}
	if !op.Caller.quiet && op.WarnOfExpiry() {
		n.hand = cmp.Or(n.hand, op.MyHand())
		n.hand.WarnAt = 0
	}
	if op.Viewer.Reads {
		n.Waiting = op.Inbox().Waiting()
	}
	n.Warnings = op.warnings
	return n
}

// saveNews records that the news has been told.
func (op *Op) saveNews(n *news) {
	if n.hand != nil {
		op.SaveStatus(n.hand)
	}
	if n.firstMap {
		op.UpdateCursors(op.Caller.HandID, func(c *store.Cursors) { c.Mapped = true })
	}
	if op.Caller.Human() || !op.MarksAsShown() || !n.needsSaving() && !op.Changed() {
		return
	}
	op.OpenInbox().Show(n.words)
	if n.Since.More == nil || n.Since.More.Addressed == 0 {
		op.OpenInbox().MarkAllShown()
	}
	op.UpdateCursors(op.Caller.HandID, func(c *store.Cursors) {
		c.ToldSeq = op.Seq()
		if op.Viewer.Threads {
			c.ToldDMSeq = op.Seq()
		}
	})
}

func (op *Op) addWords(n *news) {
	words, total := op.Inbox().ListUnshown(maxWords + 1)
	spent := 0
	for i, m := range op.MessagesOf(words[:min(len(words), maxWords)]) {
		spent += utf8.RuneCountInString(m.Body) + utf8.RuneCountInString(m.Metadata)
		if spent > wordsBudget && i > 0 {
			break
		}
		n.words = append(n.words, words[i])
		n.Since.Addressed = append(n.Since.Addressed, op.ShapeWord(words[i], m))
	}
	if left := total - len(n.words); left > 0 {
		more(n.Since).Addressed = left
	}
}

// addPreviewsAndSteps adds what was said in followed channels and whose status changed, less what the answer has.
func (op *Op) addPreviewsAndSteps(n *news) {
	told, carried := op.Cursors(op.Caller.HandID), slices.Clone(op.carried)
	if n.Map != nil {
		for _, preview := range n.Map.Recent {
			carried = append(carried, preview.Seq)
		}
	}
	scannedMessages := op.addPreviews(n.Since, told, carried)
	scannedSteps := op.addSteps(n, told)
	if holds := op.HoldNews(); holds.Steps != nil || holds.Changed {
		n.Since.Steps = append(n.Since.Steps, holds.Steps...)
		n.hand = holds.hand
		n.hand.Lapsed = nil
		n.hand.Wants = slices.DeleteFunc(n.hand.Wants, func(w store.Want) bool { return w.Free })
	}
	// What the answer carries in another form would be news to the next call.
	leftOut := len(carried) > 0 || op.listedSeq != 0
	skipped := n.Since.More != nil && n.Since.More.Channels > 0
	n.moveCursors = len(n.Since.Followed) > 0 || len(n.Since.Steps) > 0 || skipped ||
		(scannedMessages || scannedSteps) && (leftOut || op.StartSeq-told.ToldSeq > maxRescan)
}

func (op *Op) addPreviews(since *wire.Since, told store.Cursors, carried []int64) (scanned bool) {
	after := told.ToldSeq
	if op.Viewer.Threads {
		after = min(after, told.ToldDMSeq)
	}
	if after >= op.StartSeq {
		return false
	}
	var spans []store.Span
	for _, f := range op.ListFollows(op.Caller.ActorID) {
		last := op.LastSeqIn(f.Channel, op.StartSeq)
		if last <= after {
			continue
		}
		c := op.Channel(f.Channel)
		span := store.Span{Channel: c.ID, After: max(told.ToldSeq, f.FromSeq), UpTo: last}
		if c.Direct() {
			span.After = max(told.ToldDMSeq, f.FromSeq)
		}
		if span.After < span.UpTo && op.Viewer.Sees(c) {
			spans = append(spans, span)
		}
	}
	if len(spans) > maxChannels {
		slices.SortFunc(spans, func(a, b store.Span) int { return cmp.Compare(b.UpTo, a.UpTo) })
		more(since).Channels, spans = len(spans)-maxChannels, spans[:maxChannels]
	}
	var newest []*store.Message
	left := map[string]int64{}
	for _, span := range spans {
		messages, total := op.Inbox().ListOverheard(span, carried, maxOverheard)
		newest = append(newest, messages...)
		left[op.ChannelName(span.Channel)] += total
	}
	slices.SortFunc(newest, func(a, b *store.Message) int { return cmp.Compare(a.Seq, b.Seq) })
	for _, m := range newest[max(0, len(newest)-maxOverheard):] {
		preview := op.ShapePreview(m)
		since.Followed = append(since.Followed, preview)
		left[preview.Channel]--
	}
	maps.DeleteFunc(left, func(_ string, count int64) bool { return count == 0 })
	if len(left) > 0 {
		more(since).Followed = left
	}
	return len(spans) > 0
}

func more(since *wire.Since) *wire.SinceMore {
	since.More = cmp.Or(since.More, &wire.SinceMore{})
	return since.More
}
