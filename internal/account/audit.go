package account

import (
	"cmp"
	"context"
	"math"

	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/input"
	"aboard/internal/store"
	"aboard/internal/wire"
)

const auditExportPage = 500

// Audit gives a page of the audit log, newest first. With before at 0 it is the newest page.
func (s *Service) Audit(ctx context.Context, c board.Caller, before int64, limit *int) (*wire.Audit, error) {
	return board.Read(ctx, s.core, c, board.Admins, func(op *board.Op, log *wire.Audit) error {
		size, err := input.PageSize(limit, input.DefaultPage)
		if err != nil {
			return err
		}
		entries := op.ListAuditEntries(cmp.Or(max(before, 0), math.MaxInt64), size+1)
		log.Entries, log.More = []wire.AuditEntry{}, len(entries) > size
		for _, e := range entries[:min(len(entries), size)] {
			log.Entries = append(log.Entries, shapeAudit(op, e))
		}
		return nil
	})
}

func exportAudit(op *board.Op, _, before int64) (lines []wire.ExportLine, next int64) {
	for _, e := range op.ListAuditEntries(cmp.Or(before, math.MaxInt64), auditExportPage) {
		lines = append(lines, wire.ExportLine{Type: wire.LineAudit, Audit: new(shapeAudit(op, e))})
		next = e.Seq
	}
	return lines, next
}

func shapeAudit(op *board.Op, e *store.AuditEntry) wire.AuditEntry {
	return wire.AuditEntry{
		Seq: e.Seq, At: db.Time(e.CreatedAt), By: op.Actor(e.Actor).Handle, Action: e.Action, Target: e.Target,
	}
}
