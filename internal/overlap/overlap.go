// Package overlap notices two hands of a project that edit one file within a few minutes with no hold on it,
// and tells each of them once. Their hooks report the edits, so this needs nothing of the model.
// It also warns of a hold that is spelled so that it would protect no file.
package overlap

import (
	"context"
	"slices"
	"strings"
	"time"

	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/fault"
	"aboard/internal/glob"
	"aboard/internal/holdkey"
	"aboard/internal/store"
	"aboard/internal/wire"
)

const (
	// within is how close two edits are to overlap. A hand can be told for keepFor after its own.
	within  = 5 * time.Minute
	keepFor = 30 * time.Minute

	maxPaths, maxTold = 50, 20
	// maxPath is in bytes. It keeps a row within PostgreSQL's limit for an index.
	maxPath = 1024
	// maxRecent is how many of a hand's latest files are looked at.
	maxRecent = 200
)

// Service has the package's operation.
type Service struct{ core *board.Core }

// New returns the service.
func New(core *board.Core) *Service { return &Service{core} }

// Feature is the package's part in the kernel's work.
func (*Service) Feature() board.Feature {
	return board.Feature{
		Name: "overlap",
		Tables: []store.Table{
			{Name: "edits", NotExported: store.Bookkeeping, NotRedacted: "it holds only paths, and for under an hour"},
		},
		Sweeps: []board.Sweep{{Tables: []string{"edits"}, Board: func(tx *board.Tx) {
			tx.DB.DeleteSome("edits", "hand, path", "board = $1 AND at < $2", tx.BoardID, tx.Now-keepFor.Microseconds())
		}}},
		OnHold: warnOfOddPaths,
	}
}

// pair is a file that the caller and another hand have both edited.
type pair struct {
	Path, Other string
	Told        db.List[string]
}

// Fields lists the columns' destinations.
func (p *pair) Fields() []any { return []any{&p.Path, &p.Other, &p.Told} }

// Report records the caller's edits, and gives the overlaps that it has not been told of. It moves no cursor.
func (s *Service) Report(ctx context.Context, c board.Caller, edits wire.Edits) (*wire.Overlaps, error) {
	return board.Read(ctx, s.core, c.Quiet(), board.Agents, func(op *board.Op, answer *wire.Overlaps) error {
		paths, err := unheld(op, edits.Paths)
		if err != nil {
			return err
		}
		answer.Overlaps = []wire.Overlap{}
		op.Deliver(len(paths) > 0 || len(untold(op)) > 0, func(op *board.Op) error {
			for _, path := range paths {
				op.DB.Exec(`INSERT INTO edits (hand, path, board, project, at, told) VALUES ($1, $2, $3, $4, $5, '')
					ON CONFLICT (hand, path) DO UPDATE
					SET at = $5, told = CASE WHEN edits.at < $6 THEN '' ELSE edits.told END`,
					c.HandID, path, op.BoardID, op.Me().Project, op.Now, op.Now-keepFor.Microseconds())
			}
			answer.Overlaps = tell(op)
			return nil
		})
		return nil
	})
}

// unheld cleans paths, and leaves out those under a hold: whoever lacks the hold is warned by the edit guard.
func unheld(op *board.Op, given []string) (paths []string, err error) {
	if len(given) > maxPaths {
		return nil, fault.New(fault.Invalid, "paths has %d items, and the limit is %d.", len(given), maxPaths)
	}
	for _, path := range given {
		if len(path) > maxPath || strings.Contains(path, "\x00") {
			return nil, fault.New(fault.Invalid, "A path has at most %d bytes, and no NUL.", maxPath)
		}
		key, err := holdkey.ForPath(path)
		if err != nil {
			return nil, err
		}
		if !op.IsHeld(key) {
			paths = append(paths, strings.TrimPrefix(key, glob.KeyPrefix))
		}
	}
	return paths, nil
}

func untold(op *board.Op) []*pair {
	pairs := db.All[pair](op.DB, `SELECT own.path, other.hand, own.told
		FROM (SELECT path, at, told FROM edits WHERE hand = $1 AND at > $2 ORDER BY at DESC LIMIT $3) AS own
		CROSS JOIN edits other WHERE other.board = $4 AND other.project = $5 AND other.path = own.path
			AND other.hand <> $1 AND other.at > own.at - $6 AND other.at < own.at + $6
		ORDER BY own.path, other.hand`, op.Caller.HandID, op.Now-keepFor.Microseconds(), maxRecent,
		op.BoardID, op.Me().Project, within.Microseconds())
	return slices.DeleteFunc(pairs, func(p *pair) bool {
		h := op.Hand(p.Other)
		return h == nil || h.Closed || slices.Contains(p.Told, p.Other) // A closed hand has handed over.
	})
}

func tell(op *board.Op) []wire.Overlap {
	overlaps, told, pairs := []wire.Overlap{}, map[string]db.List[string]{}, untold(op)
	for _, p := range pairs[:min(len(pairs), maxTold)] {
		h := op.Hand(p.Other)
		overlaps = append(overlaps,
			wire.Overlap{Path: p.Path, By: op.Actor(h.Actor).Handle, Hand: h.Name, Where: h.Where})
		if told[p.Path] == nil {
			told[p.Path] = p.Told
		}
		told[p.Path] = append(told[p.Path], p.Other)
	}
	for path, hands := range told {
		op.DB.Exec(`UPDATE edits SET told = $3 WHERE hand = $1 AND path = $2`, op.Caller.HandID, path, hands.String())
	}
	return overlaps
}
