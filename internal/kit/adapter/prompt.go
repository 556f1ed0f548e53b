package adapter

import "context"

// Prompts says how a client's permission prompts and questions can be answered from the board.
type Prompts struct {
	// CanWait reports whether a Permission hook may wait for an answer. It may not if the client takes none, or if it
	// keeps its own dialog from its user until the hook ends.
	CanWait func(in Input, headless bool) bool
	// Reply is the hook output that answers a prompt.
	Reply func(Input, Decision) any
	// EndsHook is set if the client ends the hook when its user answers, and shows that in no other way.
	EndsHook bool
	// FindDialog waits for the dialog that a daemon shows once the hook has ended. It lasts as long as ctx.
	FindDialog func(context.Context, Target, Input) (*Dialog, error)
}

// Decision is the answer to a prompt.
type Decision struct {
	Allow bool
	// Reason tells the model why it may not.
	Reason string
	// Answers has one for each question.
	Answers []string
}

// Dialog is a prompt on a client's screen that another process can answer too.
type Dialog struct {
	Request Request
	Answer  func(Decision) error
	// AwaitClose returns once the dialog has been answered, by anyone.
	AwaitClose func()
}

func whenHeadless(_ Input, headless bool) bool { return headless }

// defaultDecision answers a prompt in Claude Code's terms.
func defaultDecision(in Input, d Decision) any {
	decision := object{"behavior": "allow"}
	switch {
	case !d.Allow:
		decision = object{"behavior": "deny", "message": d.Reason}
	case in.ToolName == "ExitPlanMode":
		// A tool that is itself a dialog is allowed only with its input.
		decision["updatedInput"] = in.ToolInput
	case d.Answers != nil:
		answers := object{}
		for i, q := range in.questions() {
			answers[q.Question] = d.Answers[i]
		}
		decision["updatedInput"] = object{"questions": in.arguments()["questions"], "answers": answers}
	}
	return nested(defaultEventNames[Permission], object{"decision": decision})
}
