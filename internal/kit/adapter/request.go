package adapter

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"aboard/internal/wire"
)

// Request is what a prompt asks of a person: one permission, or some questions.
type Request []wire.AskApproval

// Request puts a tool call into words. It leaves out nothing that changes what the call does.
func (in Input) Request() Request {
	var request Request
	for _, q := range in.questions() {
		request = append(request, q.ask(in.ToolName))
	}
	if request != nil {
		return request
	}
	return Request{{Tool: in.ToolName, Text: in.describe()}}
}

type question struct {
	Question              string
	Options               []struct{ Label, Description string }
	MultiSelect, Multiple bool
}

func (in Input) questions() (questions []question) {
	if in.ToolName == "AskUserQuestion" || in.ToolName == "question" {
		_ = json.Unmarshal(in.arguments()["questions"], &questions)
	}
	return questions
}

func (q question) ask(tool string) wire.AskApproval {
	ask := wire.AskApproval{Tool: tool, Text: q.Question, Question: true}
	for _, option := range q.Options {
		ask.Options = append(ask.Options, option.Label)
		ask.Text += "\n- " + strings.TrimSuffix(option.Label+": "+option.Description, ": ")
	}
	if q.MultiSelect || q.Multiple {
		ask.Text += "\nTo choose several, write them in a reply."
	}
	return ask
}

// arguments is a map and not a struct, whose fields would also match names in another case.
type arguments map[string]json.RawMessage

func (in Input) arguments() (args arguments) {
	_ = json.Unmarshal(in.ToolInput, &args)
	return args
}

// take removes the first of these arguments that is a text, and returns it.
func (args arguments) take(names ...string) string {
	for _, name := range names {
		var text string
		if json.Unmarshal(args[name], &text) == nil {
			delete(args, name)
			return text
		}
	}
	return ""
}

// describe gives a command, a patch, a plan or an edit, with the other arguments under it, or else the whole input.
func (in Input) describe() string {
	args := in.arguments()
	var text string
	switch strings.ToLower(in.ToolName) {
	case "bash", "powershell", "run_shell_command", "apply_patch":
		text = args.take("command", "patchText")
		// This is the model's own account of the command, which need not be true.
		delete(args, "description")
	case "exitplanmode":
		text = args.take("plan")
	case "edit", "write", "write_file":
		text = args.take("file_path", "filePath") + marked("-", args.take("old_string", "oldString")) +
			marked("+", args.take("new_string", "newString", "content"))
	}
	if strings.TrimSpace(text) == "" {
		var whole bytes.Buffer
		_ = json.Indent(&whole, in.ToolInput, "", "  ")
		return whole.String()
	}
	var others []string
	for _, name := range slices.Sorted(maps.Keys(args)) {
		if value := string(args[name]); value != "false" && value != "null" {
			others = append(others, name+": "+value)
		}
	}
	if len(others) > 0 {
		text += "\n\n" + strings.Join(others, "\n")
	}
	return text
}

// marked starts each line of a text on a new line, behind a sign.
func marked(sign, text string) string {
	if text == "" {
		return ""
	}
	return strings.ReplaceAll("\n"+text, "\n", "\n"+sign+" ")
}
