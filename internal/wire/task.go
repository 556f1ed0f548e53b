package wire

import "time"

// The states of a task.
const (
	TaskPending = "pending"
	TaskOpen    = "open"
	TaskTaken   = "taken"
	TaskDone    = "done"
)

// Task is the state of a message that is a task.
type Task struct {
	State  string    `json:"state" enum:"pending,open,taken,done"`
	For    []string  `json:"for,omitempty" doc:"Who may take it. Left out, it is for anyone."`
	Needs  []int64   `json:"needs,omitempty" doc:"The tasks that come first."`
	By     string    `json:"by,omitempty" doc:"Who has taken it."`
	Hand   string    `json:"hand,omitempty"`
	Last   *LastHand `json:"last,omitempty" doc:"Who last had it, and did not finish."`
	DoneBy string    `json:"doneBy,omitempty"`
	DoneIn int64     `json:"doneIn,omitempty" doc:"The seq of the reply that closed it."`

	// Left is for the window, and is not sent. Someone had the task and nobody has it now,
	// or all that it is for have gone.
	Left bool `json:"-"`
}

// LastHand is the hand that left a task or gave it back.
type LastHand struct {
	By     string    `json:"by"`
	Hand   string    `json:"hand,omitempty"`
	Where  Where     `json:"where,omitzero"`
	Status string    `json:"status,omitempty" doc:"Its last status line."`
	Note   string    `json:"note,omitempty" doc:"What it said as it gave the task back."`
	At     time.Time `json:"at"`
}

// TaskLine is a task in short.
type TaskLine struct {
	Seq     int64  `json:"seq"`
	Channel string `json:"channel"`
	From    string `json:"from"`
	Human   bool   `json:"human,omitempty"`
	Preview string `json:"preview"`
	Task
}

// TaskQuery asks for a page of tasks.
type TaskQuery struct {
	Channel string `query:"channel" doc:"Only those in this channel or thread."`
	State   string `query:"state" doc:"One or more states with commas between, or all. By default, all but done."`
	For     string `query:"for" doc:"Only those for this handle, for me, or for anyone."`
	After   int64  `query:"after" doc:"Only those past this seq."`
	Limit   *int   `query:"limit" doc:"1 to 200; 50 by default."`
}

// Tasks is a page of the messages that are tasks, oldest first.
type Tasks struct {
	Tasks []Message `json:"tasks"`
	More  bool      `json:"more"`
	Tail
}

// TakeTask asks for a task.
type TakeTask struct {
	Seq Ref `json:"seq,omitempty" doc:"Left out, the oldest open task for this agent, or else for anyone."`
}

// ReleaseTask gives a task back.
type ReleaseTask struct {
	Seq  Ref    `json:"seq"`
	Note string `json:"note,omitempty" doc:"For whoever takes it next. At most 1,000 characters."`
}

// OneTask answers with a task's message.
type OneTask struct {
	Task *Message `json:"task,omitempty" doc:"Left out if there was none to take."`
	Tail
}

// TasksSeen says how far a person has seen the tasks that are done.
type TasksSeen struct {
	UpTo int64 `json:"upTo" doc:"A seq of the board. Tasks that were closed up to there are no longer new."`
}

// Wake asks whether an idle session should start a turn, so that one message does not wake all of an agent's.
type Wake struct {
	Seqs []int64 `json:"seqs,omitempty" doc:"Up to 400 seqs of the words and steps that an inbox call gave."`
	Pass bool    `json:"pass,omitempty" doc:"This hand's turn has ended, so others may wake for what it left."`
}

// Woken answers a Wake. A seq that is in neither list needs no turn.
type Woken struct {
	Granted []int64 `json:"granted" doc:"Start a turn for these."`
	Later   []int64 `json:"later" doc:"These are left to another hand for now. Ask again."`
	Tail
}
