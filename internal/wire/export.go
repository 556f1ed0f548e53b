package wire

import "time"

// Types of the lines of an export, in the order in which they come.
const (
	LineBoard   = "board"
	LineActor   = "actor"
	LineChannel = "channel"
	LineMessage = "message"
	LineFile    = "file"
	LineMemory  = "memory"
	LineAudit   = "audit"
	// LineEnd is the last line of a complete export.
	LineEnd = "end"
)

// ExportLine is one line of GET /v1/export. Its type names the field that holds its subject.
type ExportLine struct {
	Type    string      `json:"type"`
	Board   *Board      `json:"board,omitempty"`
	Actor   *Actor      `json:"actor,omitempty"`
	Channel *Channel    `json:"channel,omitempty"`
	Message *Message    `json:"message,omitempty"`
	File    *FilePart   `json:"file,omitempty"`
	Memory  *Memory     `json:"memory,omitempty"`
	Audit   *AuditEntry `json:"audit,omitempty"`

	// By and At go with the board: whose view of it this is, and when.
	By string    `json:"by,omitempty"`
	At time.Time `json:"at,omitzero"`
	// Versions goes with a memory that was saved more than once, newest first.
	Versions []Version `json:"versions,omitempty"`
}
