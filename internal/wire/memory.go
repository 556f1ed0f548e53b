package wire

import "time"

// Kinds of memory.
const (
	KindFact = "fact"
	KindPage = "page"
	KindNote = "note"
)

// Scopes of memory.
const (
	ScopeBoard   = "board"
	ScopeChannel = "channel"
	ScopeShelf   = "shelf"
)

// Memory is a fact, a page or a note. A forgotten one has no title and no text.
type Memory struct {
	ID          string     `json:"id"`
	Kind        string     `json:"kind" enum:"fact,page,note"`
	Scope       string     `json:"scope" enum:"board,channel,shelf"`
	Channel     string     `json:"channel,omitempty"`
	Archived    bool       `json:"archived,omitempty" doc:"Its channel is archived, so it cannot be rewritten."`
	Owner       string     `json:"owner,omitempty" doc:"The agent whose shelf holds it."`
	Title       string     `json:"title,omitempty"`
	Text        string     `json:"text,omitempty"`
	Version     int        `json:"version,omitempty" doc:"Each change raises it. Absent for a fact that is at 1."`
	Tags        []string   `json:"tags,omitempty"`
	Source      string     `json:"source,omitempty"`
	By          string     `json:"by"`
	Project     string     `json:"project,omitempty" doc:"The project of its author. A person has none."`
	Human       bool       `json:"human,omitempty" doc:"Whether a person wrote the text as it now stands."`
	Via         string     `json:"via,omitempty" enum:"webhook"`
	UpdatedBy   string     `json:"updatedBy,omitempty"`
	CreatedAt   time.Time  `json:"createdAt"`
	UpdatedAt   time.Time  `json:"updatedAt"`
	ForgottenAt *time.Time `json:"forgottenAt,omitempty"`
	ForgottenBy string     `json:"forgottenBy,omitempty"`

	// The window reads these, so that it repeats no rule. They are not sent.
	MayRevise bool `json:"-"`
	MayForget bool `json:"-"`
	MayErase  bool `json:"-"`
}

// Remember saves a fact or, with a title, a page. With no channel or shelf its scope is the board.
//
//nolint:lll // A struct tag cannot be wrapped.
type Remember struct {
	Text      string `json:"text" doc:"A fact of at most 500 characters, or a page of at most 8,192 bytes of markdown."`
	Title     string `json:"title,omitempty" doc:"Makes a page, or rewrites the one with this title. At most 120 characters."`
	Channel   string `json:"channel,omitempty" doc:"Keep it in this channel."`
	Shelf     bool   `json:"shelf,omitempty" doc:"Keep it on your own shelf, which no other agent can read."`
	Owner     string `json:"owner,omitempty" doc:"For a person: keep it on this agent's shelf."`
	IfVersion *int   `json:"ifVersion,omitempty" doc:"Refuse unless the page is at this version. 0 means that it must be new."`
}

// Revise rewrites a fact or a page in place.
type Revise struct {
	Text      string `json:"text"`
	Title     string `json:"title,omitempty" doc:"Renames a page."`
	IfVersion *int   `json:"ifVersion,omitempty" doc:"Refuse unless the page or the fact is at this version."`
}

// Remembered answers a save.
type Remembered struct {
	Memory  Memory   `json:"memory"`
	Created bool     `json:"created"`
	Similar []Memory `json:"similar,omitempty" doc:"Up to two facts that this one may replace. If it does, forget it."`
	Tail
}

// ImportPages saves a markdown file as pages. With no channel or shelf their scope is the board.
type ImportPages struct {
	Name    string `json:"name" doc:"Starts each title, and tells this file from others, as in acme/shop/CLAUDE.md."`
	Text    string `json:"text" doc:"The whole file."`
	Channel string `json:"channel,omitempty" doc:"Keep them in this channel."`
	Shelf   bool   `json:"shelf,omitempty" doc:"Keep them on your own shelf."`
	Owner   string `json:"owner,omitempty" doc:"For a person: keep them on this agent's shelf."`
}

// What an import does with a page.
const (
	PageCreated   = "created"
	PageRewritten = "rewritten"
	PageUnchanged = "unchanged"
	PageForgotten = "forgotten"
	// PageKept is for a person's page that differs from the file, and that an agent therefore left as it is.
	PageKept = "kept"
)

// ImportedPage is what an import did with one page.
type ImportedPage struct {
	ID      string `json:"id"`
	Title   string `json:"title"`
	Outcome string `json:"outcome" enum:"created,rewritten,unchanged,forgotten,kept" doc:"kept: it is a person's."`
}

// ImportedPages lists a file's pages in order, and then those whose section is gone.
type ImportedPages struct {
	Pages []ImportedPage `json:"pages"`
	Tail
}

// RecallQuery picks memories. With no scope, channel or shelf it covers all that the caller can read.
type RecallQuery struct {
	// Q is a plain question. Without one, the newest come first.
	Q     string
	Title string
	Kind  string
	// Scope limits the results to one of the scopes.
	Scope   string
	Channel string
	// Shelf is an agent's handle or id.
	Shelf  string
	Limit  *int
	Offset int
}

// Memories lists memories, best or newest first.
type Memories struct {
	Memories []Memory `json:"memories"`
	More     bool     `json:"more"`
	Tail
}

// OneMemory answers with a memory.
type OneMemory struct {
	Memory Memory `json:"memory"`
	Tail
}

// Version is a memory as one save left it.
type Version struct {
	Version int       `json:"version"`
	Title   string    `json:"title,omitempty"`
	Text    string    `json:"text"`
	By      string    `json:"by"`
	At      time.Time `json:"at"`
}

// Versions lists the saves of a memory, newest first, the present one included.
type Versions struct {
	Versions []Version `json:"versions"`
	More     bool      `json:"more,omitempty" doc:"There are earlier ones. Give the last version here as before."`
	Tail
}

// SearchQuery searches messages. Q is a question in natural language, a word or an identifier.
type SearchQuery struct {
	Q       string
	Channel string
	From    string
	Limit   *int
	Offset  int
}

// Found lists messages, best first.
type Found struct {
	Messages []Message `json:"messages"`
	More     bool      `json:"more"`
	Tail
}

// Redaction names a text to mask on the board.
type Redaction struct {
	Text   string `json:"text" doc:"Matched literally. At least 8 characters."`
	DryRun bool   `json:"dryRun,omitempty" doc:"Give the counts, and change nothing."`
}

// Redacted answers a redaction. Its counts cover what the caller can read.
type Redacted struct {
	Messages  int    `json:"messages"`
	Memories  int    `json:"memories"`
	Statuses  int    `json:"statuses"`
	Topics    int    `json:"topics"`
	Files     int    `json:"files,omitempty"`
	Remaining int    `json:"remaining" doc:"Copies that others wrote and that stay. An admin can mask them."`
	Detail    string `json:"detail"`
	Tail
}
