package board

import (
	"context"
	"math"
	"slices"

	"aboard/internal/board/actor"
	"aboard/internal/board/channel"
	"aboard/internal/board/event"
	"aboard/internal/board/message"
	"aboard/internal/db"
	"aboard/internal/memory"
	"aboard/internal/wire"
)

// exportPage is the rows that one transaction reads.
const exportPage = 500

// A exportPart gives the page of an export that follows a cursor, and the cursor
// of the next page, which is 0 if there is none.
type exportPart func(o *op, cursor int64) (lines []wire.ExportLine, next int64)

// Export gives an admin all that they may read, a page at a time. No
// transaction is open while emit runs, so a slow reader holds nothing up, and
// an admin who loses their access gets no further page.
func (core *Core) Export(ctx context.Context, c Caller, emit func([]wire.ExportLine) error) error {
	var lines []wire.ExportLine
	e := export{given: map[string]bool{}}
	_, err := act(ctx, core, c, admins, func(o *op, _ *wire.Done) error {
		o.audit("board.exported", "")
		o.unanswered, e.upTo = true, o.board.Seq
		lines = []wire.ExportLine{{Type: wire.LineBoard, Board: &wire.Board{ID: o.board.ID, Name: o.board.Name}, By: o.me.Handle, At: db.Time(o.now)}}
		return nil
	})
	if err == nil {
		err = emit(lines)
	}
	for _, read := range []exportPart{e.roster, e.messages, e.memories, e.audit} {
		for cursor, next, more := int64(0), int64(0), true; more && err == nil; cursor, more = next, next != 0 {
			_, err = look(ctx, core, c, admins, func(o *op, _ *wire.Done) error {
				o.unanswered = true
				lines, next = read(o, cursor)
				return nil
			})
			if err == nil {
				err = emit(e.unseen(lines))
			}
		}
	}
	if err != nil {
		return err
	}
	return emit([]wire.ExportLine{{Type: wire.LineEnd}})
}

type export struct {
	upTo  int64           // messages stop here, so that each one's author and channel have their lines
	given map[string]bool // memories, since a save meanwhile moves one to a later page
}

func (e *export) unseen(lines []wire.ExportLine) []wire.ExportLine {
	return slices.DeleteFunc(lines, func(line wire.ExportLine) (seen bool) {
		if line.Memory != nil {
			seen, e.given[line.Memory.ID] = e.given[line.Memory.ID], true
		}
		return seen
	})
}

func (*export) roster(o *op, _ int64) (lines []wire.ExportLine, next int64) {
	for _, a := range o.shapeActors(actor.Ever(o.board), nil) {
		a.Hands = []wire.Hand{}
		lines = append(lines, wire.ExportLine{Type: wire.LineActor, Actor: &a})
	}
	for _, c := range channel.All(o.board) {
		if o.viewer.Sees(c) {
			lines = append(lines, wire.ExportLine{Type: wire.LineChannel, Channel: new(o.shapeChannel(c))})
		}
	}
	return lines, 0
}

func (e *export) messages(o *op, after int64) (lines []wire.ExportLine, next int64) {
	page := message.Following(o.board, after, exportPage)
	if len(page) == exportPage && page[exportPage-1].Seq < e.upTo {
		next = page[exportPage-1].Seq
	}
	page = slices.DeleteFunc(page, func(m *message.Message) bool { return m.Seq > e.upTo || !o.viewer.Sees(o.channel(m.Channel)) })
	for _, m := range o.shapeMessages(page) {
		lines = append(lines, wire.ExportLine{Type: wire.LineMessage, Message: &m})
	}
	return lines, next
}

// memories come few to a page, since a note is large and a page brings its versions.
func (*export) memories(o *op, after int64) (lines []wire.ExportLine, next int64) {
	for _, m := range memory.Following(o.board, after, exportPage/10) {
		if next = m.Seq; !o.knowsPlace(m.Place) {
			continue
		}
		line := wire.ExportLine{Type: wire.LineMemory, Memory: new(o.shapeMemory(m))}
		if m.Version > 1 {
			line.Versions = o.shapeVersions(m, m.Version)
		}
		lines = append(lines, line)
	}
	return lines, next
}

func (*export) audit(o *op, before int64) (lines []wire.ExportLine, next int64) {
	if before == 0 {
		before = math.MaxInt64
	}
	for _, entry := range event.Entries(o.board, before, exportPage) {
		lines, next = append(lines, wire.ExportLine{Type: wire.LineAudit, Audit: new(o.shapeAudit(entry))}), entry.Seq
	}
	return lines, next
}
