package wire

import "time"

// Tail ends every answer. An answer type embeds it last, so that it is also
// last in the JSON.
type Tail struct {
	Warnings []Warning `json:"warnings,omitempty"`
	Paused   *Paused   `json:"paused,omitempty"`
	Map      *Map      `json:"map,omitempty"`
	Waiting  int       `json:"waiting" doc:"Words that this hand has not handled and no sibling has answered."`
	Since    *Since    `json:"since,omitempty" doc:"What is new for this hand. Absent for a signed-in person."`
}

// End returns the tail of the answer that embeds it.
func (t *Tail) End() *Tail { return t }

// Answer is any answer that ends in a tail.
type Answer interface{ End() *Tail }

// Codes of warnings.
const (
	WarnUnknownHandle = "unknown_handle"
	WarnUnknownHand   = "unknown_hand"
	WarnSharedHand    = "shared_hand"
	WarnHoldExpiring  = "hold_expiring"
	WarnLoop          = "loop"
	WarnFlagOpen      = "flag_open"
	WarnNotFlagged    = "not_flagged"
	WarnOddKey        = "odd_key"
	WarnTaskOpen      = "task_open"
	WarnTaskAgain     = "task_again"
	WarnTaskDone      = "task_done"
	WarnTaskUnheard   = "task_unheard"
	WarnPastEnd       = "past_end"
	WarnArchivedName  = "archived_name"
)

// Warning is something that the caller should know about a call that succeeded.
type Warning struct {
	Code   string `json:"code"`
	Detail string `json:"detail"`
}

// Paused says who paused the board, and when.
type Paused struct {
	By string    `json:"by"`
	At time.Time `json:"at"`

	ByPerson bool `json:"-"` // so no agent can end the pause; for the window
}

// Since is what a hand has not been told yet.
type Since struct {
	Addressed []Word     `json:"addressed,omitempty"`
	Followed  []Preview  `json:"followed,omitempty"`
	Steps     []Step     `json:"steps,omitempty"`
	More      *SinceMore `json:"more,omitempty"`
}

// SinceMore counts what did not fit. Words follow in later answers; previews and steps do not.
type SinceMore struct {
	Addressed int              `json:"addressed,omitempty"`
	Followed  map[string]int64 `json:"followed,omitempty"`
	Channels  int              `json:"channels,omitempty" doc:"Channels with new messages, past the latest 100."`
	Steps     int              `json:"steps,omitempty" doc:"How many earlier steps were left out."`
}

// Kinds of step.
const (
	StepStatus  = "status"
	StepCleared = "cleared"
	StepExpired = "expired"
	StepFreed   = "freed"
	StepReady   = "ready"
	StepDone    = "done"
	StepLeft    = "left"
)

// Step is a change in what a hand is doing or holding, or in a task.
type Step struct {
	Kind  string   `json:"kind" enum:"status,cleared,expired,freed,ready,done,left"`
	From  string   `json:"from"`
	Human bool     `json:"human,omitempty"`
	Hand  string   `json:"hand"`
	Task  int64    `json:"task,omitempty" doc:"The seq of the task that it is about."`
	Text  string   `json:"text,omitempty"`
	Holds []string `json:"holds,omitempty"`
	Seq   int64    `json:"seq,omitempty" doc:"Only in the steps of an inbox, whose after takes it."`

	Quotes int64 `json:"-"` // the message that Text is a preview of
}

// Map is the overview of the board that a hand gets in its first answer.
type Map struct {
	Owner    string         `json:"owner,omitempty" doc:"The agent's own human, to page first."`
	Channels []string       `json:"channels"`
	Threads  []string       `json:"threads"`
	Crew     []Crewmate     `json:"crew"`
	Flags    []Preview      `json:"flags,omitempty" doc:"The agent's own open flags, oldest first."`
	Tasks    []TaskLine     `json:"tasks,omitempty" doc:"The unfinished tasks of the agent and its project."`
	Recent   []Preview      `json:"recent"`
	Facts    []Fact         `json:"facts"`
	Pages    []string       `json:"pages"`
	More     map[string]int `json:"more,omitempty" doc:"How many of each list were left out."`
}

// Crewmate is a hand at work.
type Crewmate struct {
	Handle string   `json:"handle"`
	Human  bool     `json:"human,omitempty"`
	Hand   string   `json:"hand"`
	Text   string   `json:"text"`
	Holds  []string `json:"holds,omitempty"`

	Where      Where     `json:"where,omitzero"`
	LastSeenAt time.Time `json:"lastSeenAt,omitzero" doc:"When it last called."`
}

// Fact is a remembered sentence, as the map gives it.
type Fact struct {
	Text    string `json:"text"`
	By      string `json:"by"`
	Human   bool   `json:"human,omitempty"`
	Project string `json:"project,omitempty" doc:"The project of its author."`
	Date    string `json:"date" doc:"The day of its latest save, in UTC, as in 2026-03-14."`
}
