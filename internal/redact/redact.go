// Package redact masks a literal text wherever a board keeps what people and agents wrote.
// On SQLite it also wipes the old copies from the database's files.
//
// It covers the tables that features list in their Texts. An admin masks a text everywhere, and so does
// anyone if it is a credential. Otherwise callers mask only what they wrote. No answer, and no
// timing, depends on what the caller cannot read.
package redact

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/fault"
	"aboard/internal/secret"
	"aboard/internal/store"
	"aboard/internal/wire"
)

const (
	// batchBytes is about how much text one transaction masks, so that other writers are not held up.
	// Each row counts as rowBytes more than its text.
	batchBytes = 6 << 10
	rowBytes   = 200
	// blindTime is how long a redaction takes if it may change only what its caller cannot read.
	// It takes that long whether it does or not, so that a guess learns nothing from the clock.
	blindTime = 500 * time.Millisecond
	// A redaction tries this often, this far apart, to empty the log before it leaves that to the background.
	purgeTries = 4
	purgePause = 300 * time.Millisecond
	purgeEvery = 3 * time.Second
)

// Service has the package's operation.
type Service struct{ core *board.Core }

// New returns the service.
func New(core *board.Core) *Service { return &Service{core} }

// Feature is the package's part in the kernel's work.
func (s *Service) Feature() board.Feature {
	return board.Feature{Name: "redact", Texts: coreTexts, Run: func(ctx context.Context) {
		s.core.Every(ctx, purgeEvery, "wipe a redacted text from the database's files", s.core.Store.DB.Purge)
	}}
}

// redaction is one text being masked.
type redaction struct {
	core   *board.Core
	caller board.Caller
	target *Target
	tables []*board.Texts
	// everywhere is set for an admin, and for a credential. Anyone else masks only what they wrote.
	everywhere bool

	// What the survey found.
	hidden []string // the places that the caller cannot read
	hits   []hit    // to mask
	upTo   int64    // the board's seq then
	counts wire.Redacted
	seen   int // the copies to mask that the caller can read
}

// hit is a row that holds the target.
type hit struct {
	store.TextRow // with its texts masked
	in            *board.Texts
	size          int // in a batch
}

// Redact masks a text.
func (s *Service) Redact(ctx context.Context, c board.Caller, asked wire.Redaction) (*wire.Redacted, error) {
	if err := board.Posters(c); err != nil {
		return nil, err
	}
	target, err := NewTarget(asked.Text)
	if err != nil {
		return nil, err
	}
	r := &redaction{core: s.core, caller: c, target: target, everywhere: c.Admin() || secret.Is(target.Text)}
	for _, f := range s.core.Features {
		for i := range f.Texts {
			r.tables = append(r.tables, &f.Texts[i])
		}
	}
	err = s.core.View(ctx, c, board.Posters, func(op *board.Op) error {
		r.survey(op, asked.DryRun)
		return nil
	})
	if err != nil {
		return nil, err
	}
	if !r.everywhere && len(r.hits) == 0 {
		return nil, fault.New(fault.Forbidden, "You wrote no copy of that text, and can mask only your own, "+
			"or a text that is just a credential. %s", r.remainder("Nothing that you can read has it."))
	}
	var purgeErr error
	if !asked.DryRun {
		// A caller that hangs up now must not leave the text half masked.
		purgeErr, err = r.run(context.WithoutCancel(ctx))
		if err != nil {
			return nil, err
		}
	}
	return board.Read(ctx, s.core, c, board.Posters, func(_ *board.Op, answer *wire.Redacted) error {
		*answer = r.counts
		answer.Detail = r.describe(asked.DryRun, purgeErr)
		return nil
	})
}

// survey finds the copies to mask, and counts those that the caller can read. It reads every text.
func (r *redaction) survey(op *board.Op, dryRun bool) {
	r.upTo = op.Seq()
	for _, t := range r.tables {
		if t.Hidden != nil {
			r.hidden = append(r.hidden, t.Hidden(op)...)
		}
	}
	q := r.query()
	if dryRun {
		q.Hidden = r.hidden
	}
	var found []hit
	r.find(op, q, func(h hit) {
		h.size, h.Texts = rowBytes+h.Bulk+len(strings.Join(h.Texts, "")), nil
		found = append(found, h)
	})
	type copyOf struct {
		count   *int
		subject string
	}
	counted := map[copyOf]bool{} // A memory and its versions are one copy.
	for _, h := range found {
		c := copyOf{&r.counts.Remaining, h.Subject}
		if r.mayMask(h) {
			r.hits = append(r.hits, h)
			c.count = h.in.Counter(&r.counts)
		}
		if !counted[c] && r.readable(op, h) {
			counted[c] = true
			*c.count++
		}
	}
	r.seen = len(counted) - r.counts.Remaining
}

func (r *redaction) query() store.TextQuery {
	q := r.target.query()
	if !r.everywhere {
		q.Hidden = r.hidden
	}
	return q
}

func (r *redaction) find(op *board.Op, q store.TextQuery, found func(hit)) {
	for _, t := range r.tables {
		if q.Seqs != nil && !t.Table.BySeq {
			continue
		}
		if t.Find != nil {
			for _, row := range t.Find(op, q, r.target.Mask) {
				found(hit{TextRow: row, in: t})
			}
			continue
		}
		op.EachText(t.Table, q, func(row store.TextRow) {
			if r.target.maskRow(row) {
				found(hit{TextRow: row, in: t})
			}
		})
	}
}

func (r *redaction) mayMask(h hit) bool { return r.everywhere || h.Writer == r.caller.ActorID }

func (r *redaction) readable(op *board.Op, h hit) bool {
	return op.Viewer.Reads && !slices.Contains(r.hidden, h.Place) &&
		(h.in.Readable == nil || h.in.Readable(op, h.TextRow, r.target.Mask))
}

// run masks what the survey found. purgeErr says why copies are still in the database's files, if they are.
func (r *redaction) run(ctx context.Context) (purgeErr, err error) {
	database := r.core.Store.DB
	if r.everywhere && r.seen == 0 {
		blind, cancel := context.WithTimeout(ctx, blindTime)
		defer cancel()
		err = r.maskAll(ctx)
		if err == nil && len(r.hits) > 0 {
			_ = database.Purge(blind) // What this leaves undone is done in the background.
		}
		<-blind.Done()
		return nil, err
	}
	if err := r.maskAll(ctx); err != nil {
		return nil, err
	}
	for try := 1; ; try++ {
		purgeErr = database.Purge(ctx)
		if !errors.Is(purgeErr, db.ErrPurgeBlocked) || try == purgeTries {
			return purgeErr, nil
		}
		time.Sleep(purgePause)
	}
}

// maskAll masks the hits in batches. The last also takes what was written since the survey, and the small tables.
func (r *redaction) maskAll(ctx context.Context) error {
	for rest := r.hits; len(rest) > 0; {
		first, batch := len(rest) == len(r.hits), r.query()
		for size := 0; len(rest) > 0 && size < batchBytes; rest = rest[1:] {
			// A memory that is rewritten meanwhile leaves a version at its seq.
			batch.Seqs = append(batch.Seqs, rest[0].Seq)
			size += rest[0].size
		}
		err := r.core.Update(ctx, r.caller, board.Posters, func(op *board.Op) error {
			op.SkipNewHand() // A new hand would show that something matched.
			if first {
				// No page is told of this line, since that would show that a copy which it cannot read matched.
				op.AddAuditEntry(r.caller.ActorID, "text.redacted", "")
			}
			r.mask(op, batch)
			if len(rest) == 0 {
				late := r.query()
				late.After = r.upTo
				r.mask(op, late)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *redaction) mask(op *board.Op, q store.TextQuery) {
	rows := map[*board.Texts][]store.TextRow{}
	var othersHands []string
	r.find(op, q, func(h hit) {
		if r.mayMask(h) {
			rows[h.in] = append(rows[h.in], h.TextRow)
		} else if h.Table == store.StatusTexts {
			othersHands = append(othersHands, h.Subject)
		}
	})
	for _, id := range othersHands {
		maskWants(op, id, r.target.Mask)
	}
	if len(rows) == 0 {
		return
	}
	event := store.Event{Kind: wire.EventRedacted, Actor: r.caller.ActorID}
	for _, t := range r.tables {
		if rows[t] != nil {
			t.Mask(op, rows[t], r.target.Mask)
		}
		if t.Table.OfMessage {
			event.Messages = append(event.Messages, store.TextSeqs(rows[t])...)
		}
		for _, row := range rows[t] {
			if row.Message != 0 {
				event.Messages = append(event.Messages, row.Message)
			}
		}
	}
	event.Messages = slices.Compact(slices.Sorted(slices.Values(event.Messages)))
	op.AddEvent(event)
	op.DB.SchedulePurge(r.target.Traces())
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
func (r *redaction) describe(dryRun bool, purgeErr error) string {
	var where, files string
	switch {
	case r.everywhere && r.seen == 0 && dryRun:
		return "Nothing that you can read has that text. A redaction would also mask any copy that you cannot read."
	case r.everywhere && r.seen == 0:
		return "Nothing that you can read has that text, so nothing there changed. " +
			"Any copy that you cannot read is masked."
	case r.everywhere:
		where = "on the whole board"
	default:
		where = "in what you wrote"
	}
	if dryRun {
		return strings.TrimSpace("Nothing changed. The text would be masked " + where + ". " + r.remainder(""))
	}
	if errors.Is(purgeErr, db.ErrPurgeBlocked) {
		files = "A backup or an export is reading the database, so old copies stay in its log until that ends."
	} else if purgeErr != nil {
		files = "Old copies could not yet be wiped from the database's files; the server keeps trying, and logs why."
	}
	return strings.Join(strings.Fields(fmt.Sprintf("The text is masked %s. %s %s "+
		"Whoever has already read it still has it, so rotate the secret.", where, r.remainder(""), files)), " ")
}
