package server

import (
	"cmp"

	"aboard/internal/account"
	"aboard/internal/approval"
	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/directory"
	"aboard/internal/door"
	"aboard/internal/export"
	"aboard/internal/file"
	"aboard/internal/flags"
	"aboard/internal/inbox"
	"aboard/internal/loop"
	"aboard/internal/memory"
	"aboard/internal/number"
	"aboard/internal/overlap"
	"aboard/internal/redact"
	"aboard/internal/search"
	"aboard/internal/stream"
	"aboard/internal/task"
	"aboard/internal/wake"
	"aboard/internal/webhook"
)

// Options configures the kernel and the features.
type Options struct {
	Board    board.Options
	Accounts account.Options
	Webhooks webhook.Options
	// FileQuota is as in Config.
	FileQuota int
}

// NewServices builds the kernel and the features on a database. This is the one list of them.
func NewServices(database *db.DB, o Options) *door.Services {
	core := board.New(database, o.Board)
	s := &door.Services{
		Core:      core,
		Accounts:  account.New(core, o.Accounts),
		Directory: directory.New(core),
		Export:    export.New(core),
		Files:     file.New(core, int64(cmp.Or(o.FileQuota, DefaultFileQuota))<<20),
		Flags:     flags.New(core),
		Inbox:     inbox.New(core),
		Overlaps:  overlap.New(core),
		Redact:    redact.New(core),
		Search:    search.New(core),
		Streams:   stream.New(core),
		Tasks:     task.New(core),
		Wakes:     wake.New(core),
	}
	s.Approvals = approval.New(core, s.Files)
	s.Memory = memory.New(core, s.Search, s.Streams)
	s.Webhooks = webhook.New(core, s.Memory, o.Webhooks)
	// The order is that of the lines of an export, of the map, of what a removal ends, and of a post's warnings.
	core.Features = append(core.Features, s.Directory.Feature(),
		s.Export.Feature(), s.Files.Feature(), s.Redact.Feature(), s.Search.Feature(), s.Webhooks.Feature(),
		s.Flags.Feature(), s.Tasks.Feature(), number.Feature(), s.Wakes.Feature(), loop.Feature(),
		s.Approvals.Feature(), s.Overlaps.Feature(), s.Memory.Feature(), s.Accounts.Feature())
	return s
}
