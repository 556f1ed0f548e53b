package wire

import "time"

// The board-memory API has conventions of its own: snake_case, nulls, and no tail.

// TagChat makes an entry a message in general.
const TagChat = "chat"

// Entry is a message in general, or a board-wide memory.
type Entry struct {
	ID        string    `json:"id"`
	BoardID   string    `json:"board_id"`
	Content   string    `json:"content"`
	Tags      []string  `json:"tags"`
	Source    *string   `json:"source"`
	IsChat    bool      `json:"is_chat"`
	CreatedAt time.Time `json:"created_at"`

	// Seq is where a stream resumes from.
	Seq int64 `json:"-"`
}

// NewEntry is an entry to add. Nil tags and a nil source stay absent.
type NewEntry struct {
	Content     string
	Tags        []string
	Source      *string
	AllowSecret bool
}

// Listing is a page of results in the board-memory API.
type Listing[T any] struct {
	Items  []T   `json:"items"`
	Total  int64 `json:"total"`
	Limit  int   `json:"limit"`
	Offset int64 `json:"offset"`
}
