package wire

// What a hand's session is doing.
const (
	ActivityWorking = "working"
	ActivityIdle    = "idle"
	// ActivityWaiting is a session that has stopped at a prompt for its user.
	ActivityWaiting = "waiting"
)

// SetActivity says what a hand's session is doing.
type SetActivity struct {
	Activity string `json:"activity" enum:"working,idle,waiting"`
}

// Besides handles, NextRun.From takes these.
const (
	FromAnyone   = "anyone"
	FromWebhooks = "webhooks"
)

// NextRun asks what an agent on call should start a session for.
//
//nolint:lll // A struct tag cannot be wrapped.
type NextRun struct {
	From    []string `json:"from,omitempty" doc:"Who else may start it, besides its owner and that person's agents: up to 100 handles, anyone or webhooks."`
	Running []int64  `json:"running,omitempty" doc:"The runs that this hand has under way. One that it was given and leaves out is given again."`
}

// Run is a word or an open task that no session has taken.
type Run struct {
	Seq     int64  `json:"seq"`
	Channel string `json:"channel"`
	From    string `json:"from"`
	Task    bool   `json:"task,omitempty"`
	Follows string `json:"follows,omitempty" doc:"The agent's hand whose message it follows up, or that left the task."`
}

// NextRunAnswer answers a NextRun.
type NextRunAnswer struct {
	Run   *Run `json:"run,omitempty"`
	Later bool `json:"later,omitempty" doc:"Something is left to a session for now. Ask again in a few seconds."`
	Tail
}

// EndRun says that a run's session has ended.
type EndRun struct {
	Failed bool `json:"failed,omitempty" doc:"Its message starts no more sessions."`
}

// The states of a request for approval.
const (
	ApprovalPending = "pending"
	ApprovalAllowed = "allowed"
	ApprovalDenied  = "denied"
	// ApprovalAnswered is for a question.
	ApprovalAnswered = "answered"
	// ApprovalClosed is a request that ended with no answer that counts.
	ApprovalClosed = "closed"
)

// AskApproval puts a client's permission prompt, or its question, to the agent's owner.
type AskApproval struct {
	Tool     string   `json:"tool,omitempty" doc:"The client's name for what it wants to use."`
	Text     string   `json:"text" doc:"The exact command, edit or question. Credentials in it are masked."`
	Question bool     `json:"question,omitempty" doc:"It asks for an answer, and not for permission."`
	Options  []string `json:"options,omitempty" doc:"Answers that a question offers."`
}

// AwaitApproval asks for the decision on a request.
type AwaitApproval struct {
	Wait float64 `json:"wait,omitempty" doc:"Seconds to wait while it is pending, at most 300."`
}

// WithdrawApproval closes a request that is no longer asked.
type WithdrawApproval struct {
	Reason string `query:"reason" doc:"terminal, if answered there, or timeout. By default the session has ended."`
}

// Approval is the state of a request.
type Approval struct {
	Seq   int64  `json:"seq"`
	State string `json:"state" enum:"pending,allowed,denied,answered,closed"`
	Text  string `json:"text,omitempty" doc:"What the owner wrote: the reason for a denial, or the answer."`
	Tail
}

// Edits says which files a hand has just edited.
type Edits struct {
	Paths []string `json:"paths,omitempty" doc:"Up to 50, from the repository's root. With none, it only asks."`
}

// Overlap is a file that another hand of the project has edited too, with no hold on it.
type Overlap struct {
	Path  string `json:"path"`
	By    string `json:"by"`
	Hand  string `json:"hand"`
	Where Where  `json:"where,omitzero"`
}

// Overlaps lists up to 20 that the hand has not been told of.
type Overlaps struct {
	Overlaps []Overlap `json:"overlaps"`
	Tail
}
