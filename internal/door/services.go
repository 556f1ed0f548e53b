package door

import (
	"aboard/internal/account"
	"aboard/internal/approval"
	"aboard/internal/board"
	"aboard/internal/directory"
	"aboard/internal/export"
	"aboard/internal/file"
	"aboard/internal/flags"
	"aboard/internal/inbox"
	"aboard/internal/memory"
	"aboard/internal/overlap"
	"aboard/internal/redact"
	"aboard/internal/search"
	"aboard/internal/stream"
	"aboard/internal/task"
	"aboard/internal/wake"
	"aboard/internal/webhook"
)

// Services is every operation that a door can call.
type Services struct {
	Core      *board.Core
	Accounts  *account.Service
	Approvals *approval.Service
	Directory *directory.Service
	Export    *export.Service
	Files     *file.Service
	Flags     *flags.Service
	Inbox     *inbox.Service
	Memory    *memory.Service
	Overlaps  *overlap.Service
	Redact    *redact.Service
	Search    *search.Service
	Streams   *stream.Service
	Tasks     *task.Service
	Wakes     *wake.Service
	Webhooks  *webhook.Service
}
