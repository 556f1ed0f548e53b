// Package export gives an admin all that they may read, as lines. Each feature adds its own.
// To copy a whole database, with every board and its private threads, see package transfer.
package export

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/store"
	"aboard/internal/stream"
	"aboard/internal/wire"
)

// pageSize is the most messages that one transaction reads.
const pageSize = 500

// Service has the package's operation.
type Service struct{ core *board.Core }

// New returns the service.
func New(core *board.Core) *Service { return &Service{core} }

// Feature is the package's part in the kernel's work. List it before the other features that export.
func (*Service) Feature() board.Feature {
	return board.Feature{Name: "export", Exports: []board.Export{
		{Tables: []string{"boards", "actors", "channels"}, Page: roster},
		{Tables: []string{"messages"}, Page: messages},
	}}
}

// Export gives the lines a page at a time. No transaction is open while emit runs, so a slow
// reader holds nothing up, and an admin who loses their access gets no further page.
func (s *Service) Export(ctx context.Context, c board.Caller, emit func([]wire.ExportLine) error) error {
	var upTo int64
	err := s.core.Update(ctx, c, board.Admins, func(op *board.Op) error {
		op.Audit("board.exported", "")
		upTo = op.Seq()
		return nil
	})
	if err != nil {
		return err
	}
	given := map[string]bool{} // A save meanwhile moves a memory to a later page.
	emitOnce := func(lines []wire.ExportLine) error {
		lines = slices.DeleteFunc(lines,
			func(line wire.ExportLine) bool { return line.Memory != nil && given[line.Memory.ID] })
		for _, line := range lines {
			if line.Memory != nil {
				given[line.Memory.ID] = true
			}
		}
		return emit(lines)
	}
	for _, f := range s.core.Features {
		for _, part := range f.Exports {
			if err := s.exportPart(ctx, c, part, upTo, emitOnce); err != nil {
				return err
			}
		}
	}
	return emit([]wire.ExportLine{{Type: wire.LineEnd}})
}

func (s *Service) exportPart(
	ctx context.Context, c board.Caller, part board.Export, upTo int64, emit func([]wire.ExportLine) error,
) error {
	for cursor := int64(0); ; {
		var lines []wire.ExportLine
		err := s.core.View(ctx, c, board.Admins, func(op *board.Op) error {
			lines, cursor = part.Page(op, upTo, cursor)
			return nil
		})
		if err == nil {
			err = emit(lines)
		}
		if err != nil || cursor == 0 {
			return err
		}
	}
}

func roster(op *board.Op, _, _ int64) (lines []wire.ExportLine, next int64) {
	lines = []wire.ExportLine{{
		Type: wire.LineBoard, Board: &wire.Board{ID: op.BoardID, Name: op.BoardName()},
		By: op.Caller.Handle, At: db.Time(op.Now),
	}}
	actors := op.ListActorsEver(nil)
	slices.SortFunc(actors, func(a, b *store.Actor) int {
		return cmp.Or(cmp.Compare(a.CreatedAt, b.CreatedAt), strings.Compare(a.ID, b.ID))
	})
	for _, a := range op.ShapeActors(actors, nil) {
		a.Hands = []wire.Hand{}
		lines = append(lines, wire.ExportLine{Type: wire.LineActor, Actor: &a})
	}
	for _, c := range op.ListChannels() {
		if op.Viewer.Sees(c) {
			lines = append(lines, wire.ExportLine{Type: wire.LineChannel, Channel: new(op.ShapeChannel(c))})
		}
	}
	return lines, 0
}

// messages stop at upTo, so that each one's author and channel have their lines.
func messages(op *board.Op, upTo, after int64) (lines []wire.ExportLine, next int64) {
	limit := stream.MessageLimit(op.Tx, after, pageSize)
	page := op.ListBoardMessagesAfter(after, limit)
	if len(page) == limit && page[limit-1].Seq < upTo {
		next = page[limit-1].Seq
	}
	page = slices.DeleteFunc(page, func(m *store.Message) bool { return m.Seq > upTo || !op.Sees(m.Channel) })
	for _, m := range op.ShapeMessages(page) {
		lines = append(lines, wire.ExportLine{Type: wire.LineMessage, Message: &m})
	}
	return lines, next
}
