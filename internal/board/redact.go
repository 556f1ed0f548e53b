package board

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"aboard/internal/board/channel"
	"aboard/internal/board/event"
	"aboard/internal/board/hand"
	"aboard/internal/db"
	"aboard/internal/fault"
	"aboard/internal/memory"
	"aboard/internal/redact"
	"aboard/internal/search"
	"aboard/internal/secret"
	"aboard/internal/wire"
)

const (
	// A redaction goes in slices of this many messages, so that other writers get their turns.
	// A memory can be far longer than a message, and counts for memoryWeight of them.
	redactSlice  = 100
	memoryWeight = 10
	// blindTime is how long a redaction takes if it may change only what its caller cannot read.
	// It takes that long whether it does or not, so that a guess learns nothing from the clock.
	blindTime = 500 * time.Millisecond
	// A redaction tries this often, this far apart, to empty the log before it leaves that to the background.
	purgeTries = 4
	purgePause = 300 * time.Millisecond
)

// redaction is one text being masked.
type redaction struct {
	core   *Core
	caller Caller
	target *redact.Target
	// everywhere is set for an admin, and for a credential. Anyone else masks only what they wrote.
	everywhere bool

	hidden []string     // the threads and shelves that the caller cannot read
	hits   []redact.Hit // what the survey found to mask
	upTo   int64        // the board's seq at the survey
	counts wire.Redacted
}

// Redact masks a text, and on SQLite takes it out of the files too.
func (core *Core) Redact(ctx context.Context, c Caller, asked wire.Redaction) (*wire.Redacted, error) {
	if err := posters(c); err != nil {
		return nil, err
	}
	target, err := redact.NewTarget(asked.Text)
	if err != nil {
		return nil, err
	}
	r := &redaction{core: core, caller: c, target: target, everywhere: c.admin || secret.Is(target.Text)}
	if err := r.step(ctx, core.store.Try, func(o *op) { r.survey(o, asked.DryRun) }); err != nil {
		return nil, err
	}
	if !r.everywhere && len(r.hits) == 0 {
		return nil, fault.New(fault.Forbidden, "You wrote no copy of that text, and can mask only your own, "+
			"or a text that is just a credential. %s", r.remainder("Nothing that you can read has it."))
	}
	var leftInFiles error
	if !asked.DryRun {
		// A caller that hangs up now must not leave the text half masked.
		if leftInFiles, err = r.run(context.WithoutCancel(ctx)); err != nil {
			return nil, err
		}
	}
	return look(ctx, core, c, posters, func(_ *op, answer *wire.Redacted) error {
		*answer = r.counts
		answer.Detail = r.describe(asked.DryRun, leftInFiles)
		return nil
	})
}

// step runs one part of the redaction as its caller, and moves no cursor.
func (r *redaction) step(ctx context.Context, run runner, fn func(*op)) error {
	_, err := perform(ctx, r.core, run, r.caller, posters, func(o *op, _ *wire.Done) error {
		o.unanswered, o.readOnly = true, o.hand.Fresh()
		fn(o)
		return nil
	})
	return err
}

// survey finds the copies to mask, and counts those that the caller can read.
func (r *redaction) survey(o *op, dryRun bool) {
	r.upTo, r.hidden, r.counts = o.board.Seq, o.hiddenPlaces(), wire.Redacted{}
	finder := r.finder(o)
	if dryRun {
		finder.Hidden = r.hidden
	}
	found := finder.All()
	r.hits = r.maskable(o, found)
	if !o.viewer.Reads {
		return
	}
	counts := map[*redact.Store]*int{
		redact.Messages: &r.counts.Messages, redact.Memories: &r.counts.Memories, redact.Versions: &r.counts.Memories,
		redact.Statuses: &r.counts.Statuses, redact.Topics: &r.counts.Topics,
	}
	type copyOf struct {
		count   *int
		subject string
	}
	counted := map[copyOf]bool{} // A memory and its versions are one copy.
	for _, hit := range found {
		c := copyOf{counts[hit.Store], hit.Subject}
		if !r.masks(o, hit) {
			c.count = &r.counts.Remaining
		}
		if !counted[c] && r.readable(o, hit) {
			counted[c] = true
			*c.count++
		}
	}
}

// hiddenPlaces returns the ids of the threads and the shelves that the caller may not see.
func (o *op) hiddenPlaces() (ids []string) {
	viewer := o.viewer
	viewer.Reads = true // A token that only posts can still take back its own words.
	for _, c := range channel.All(o.board) {
		if !viewer.Sees(c) {
			ids = append(ids, c.ID)
		}
	}
	for _, shelf := range memory.Shelves(o.board) {
		if !o.knowsPlace(shelf) {
			ids = append(ids, shelf.ID)
		}
	}
	return ids
}

func (r *redaction) finder(o *op) redact.Search {
	finder := redact.Search{Target: r.target, Board: o.board}
	if !r.everywhere {
		finder.Hidden = r.hidden
	}
	return finder
}

func (r *redaction) masks(o *op, hit redact.Hit) bool { return r.everywhere || hit.Writer == o.me.ID }

func (r *redaction) maskable(o *op, hits []redact.Hit) []redact.Hit {
	return slices.DeleteFunc(slices.Clone(hits), func(hit redact.Hit) bool { return !r.masks(o, hit) })
}

func (r *redaction) readable(o *op, hit redact.Hit) bool {
	if hit.Store != redact.Statuses || hit.Writer == o.me.ID {
		return !slices.Contains(r.hidden, hit.Place)
	}
	// Others see a hand's line while it lasts, and not the keys that it has lost or wants.
	h := hand.Get(o.board, hit.Subject)
	return h.Working(o.now) && (r.has(h.Status) || slices.ContainsFunc(h.Holds, r.has))
}

func (r *redaction) has(text string) bool { return r.target.Mask(text) != text }

func (r *redaction) seen() int {
	return r.counts.Messages + r.counts.Memories + r.counts.Statuses + r.counts.Topics
}

// run masks what the survey found. It also returns why copies are still in the database's files, if they are.
func (r *redaction) run(ctx context.Context) (leftInFiles, err error) {
	if r.everywhere && r.seen() == 0 {
		blind, cancel := context.WithTimeout(ctx, blindTime)
		defer cancel()
		if err = r.maskAll(ctx); err == nil && len(r.hits) > 0 {
			_ = r.core.store.Purge(blind) // What this leaves undone is done in the background.
		}
		<-blind.Done()
		return nil, err
	}
	if err := r.maskAll(ctx); err != nil {
		return nil, err
	}
	for try := 1; ; try++ {
		leftInFiles = r.core.store.Purge(ctx)
		if !errors.Is(leftInFiles, db.ErrPurgeBlocked) || try == purgeTries {
			return leftInFiles, nil
		}
		time.Sleep(purgePause)
	}
}

func (r *redaction) maskAll(ctx context.Context) error {
	for rest := r.hits; len(rest) > 0; {
		first, seqs := len(rest) == len(r.hits), []int64{0}
		for weight := 0; len(rest) > 0 && weight < redactSlice; rest = rest[1:] {
			seqs = append(seqs, rest[0].Seq)
			if weight++; rest[0].Store != redact.Messages {
				weight += memoryWeight - 1
			}
		}
		err := r.step(ctx, r.core.store.Write, func(o *op) {
			if first {
				// No page is told of this line, since that would show that a copy out of its sight matched.
				event.Audit(o.board, o.me.ID, "text.redacted", "", o.now)
			}
			r.mask(o, r.finder(o).Among(seqs))
			if len(rest) == 0 {
				late := r.finder(o).After(r.upTo)
				r.mask(o, late)
				r.maskWants(o, late)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *redaction) mask(o *op, hits []redact.Hit) {
	if hits = r.maskable(o, hits); len(hits) == 0 {
		return
	}
	messages, memories := redact.Seqs(hits, redact.Messages), redact.Seqs(hits, redact.Memories)
	search.Transcript(o.board.ID).Rewrite(o.tx, messages, func() {
		memory.Corpus(o.board.ID).Rewrite(o.tx, memories, func() {
			for _, hit := range hits {
				r.maskRow(o, hit)
			}
		})
	})
	memory.Masked(o.board, memories)
	if len(memories)+len(redact.Seqs(hits, redact.Versions)) > 0 {
		o.edited()
	}
	o.emit(event.Event{Kind: wire.EventRedacted, Actor: o.me.ID, Messages: messages})
	o.tx.SchedulePurge(r.target.Traces())
}

func (r *redaction) maskRow(o *op, hit redact.Hit) {
	if hit.Store == redact.Statuses {
		o.editHand(hit.Subject, func(h *hand.Hand) {
			o.lineChanging(h)
			h.Mask(r.target.Mask, o.now)
		})
		o.signal(wordsChanged, hit.Writer, "") // It may have lost a key.
		return
	}
	hit.Apply(o.board)
	if hit.Store == redact.Topics {
		o.board.Restamp()
		o.emit(event.Event{Kind: wire.EventChannelUpdated, Actor: hit.Writer, Channel: hit.Subject})
	}
}

// maskWants masks the caller's own keys where the board has noted that other hands wait for them.
func (r *redaction) maskWants(o *op, hits []redact.Hit) {
	for _, hit := range hits {
		if hit.Store != redact.Statuses || r.masks(o, hit) {
			continue
		}
		o.editHand(hit.Subject, func(h *hand.Hand) {
			for i, want := range h.Wants {
				if want.Actor == o.me.ID {
					h.Wants[i].Key = r.target.Mask(want.Key)
					h.Changed()
				}
			}
		})
	}
}

// remainder says how many copies stay, or else gives the text for none.
func (r *redaction) remainder(none string) string {
	switch r.counts.Remaining {
	case 0:
		return none
	case 1:
		return "1 copy that another wrote remains, and an admin can mask it."
	}
	return fmt.Sprintf("%d copies that others wrote remain, and an admin can mask those.", r.counts.Remaining)
}

// describe says what happened, in words that depend on nothing which the caller cannot read.
func (r *redaction) describe(dryRun bool, leftInFiles error) string {
	var done, files string
	switch {
	case r.everywhere && r.seen() == 0 && dryRun:
		return "Nothing that you can read has that text. A redaction would also mask any copy that you cannot read."
	case r.everywhere && r.seen() == 0:
		return "Nothing that you can read has that text, so nothing there changed. Any copy that you cannot read is masked."
	case r.everywhere:
		done = "on the whole board"
	default:
		done = "in what you wrote"
	}
	if dryRun {
		return strings.TrimSpace("Nothing changed. The text would be masked " + done + ". " + r.remainder(""))
	}
	if errors.Is(leftInFiles, db.ErrPurgeBlocked) {
		files = "A backup or an export is reading the database, so old copies stay in its log until that ends."
	} else if leftInFiles != nil {
		files = "Old copies could not yet be wiped from the database's files; the server keeps trying, and logs why."
	}
	return strings.Join(strings.Fields(fmt.Sprintf("The text is masked %s. %s %s "+
		"Whoever has already read it still has it, so rotate the secret.", done, r.remainder(""), files)), " ")
}
