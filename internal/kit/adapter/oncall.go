package adapter

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"strings"
	"time"
)

// OnCall says how `aboard run` has a client do one job with no terminal, in a mode that can still ask for permission.
type OnCall struct {
	// Args returns the client's arguments, which the user's own follow.
	Args func(Job) []string
	// Drive sees a job through, over the client's standard input and output, and returns the model's last text.
	// It is nil if the client speaks the Agent Client Protocol.
	Drive func(job Job, stdin io.WriteCloser, stdout io.Reader) (string, error)
	// ResumableAt returns the earliest time at which a chat can be resumed, if that is not at once.
	ResumableAt func(began time.Time) time.Time
	// LocalFiles are the user's own settings in a checkout, which git does not bring to a new worktree.
	LocalFiles []string
	// Generated are the files and folders that the client makes in a checkout as it starts, and has git ignore.
	Generated []string
	// Inserted is text that the client adds to its own settings as it starts.
	Inserted string
}

// Job is one prompt for one chat.
type Job struct {
	Prompt, Dir string
	// Resume is the chat to go on with, or "" for a new one.
	Resume string
	// Opened is told the chat's id once the client has begun or resumed it.
	Opened func(chat string)
}

// ErrCutShort means that a client's output ended before its job did.
var ErrCutShort = errors.New("the client ended before it had finished")

// `gemini -p` leaves out every tool that would ask, and `opencode run` refuses each request.
var (
	geminiOnCall = &OnCall{
		Args: fixedArgs("--acp"),
		// It names a chat's file by the minute, and empties that file if it loads the chat within the same minute.
		ResumableAt: func(began time.Time) time.Time { return began.Truncate(time.Minute).Add(time.Minute) },
		LocalFiles:  []string{".gemini/.env"},
	}
	opencodeOnCall = &OnCall{
		Args: fixedArgs("acp"),
		Generated: []string{
			".opencode/.gitignore", ".opencode/node_modules", ".opencode/package.json", ".opencode/package-lock.json",
			".opencode/bun.lock",
		},
		Inserted: "\n" + `  "$schema": "https://opencode.ai/config.json",`,
	}
)

func fixedArgs(args ...string) func(Job) []string { return func(Job) []string { return args } }

var claudeOnCall = &OnCall{
	Args: func(job Job) []string {
		args := []string{"--print", "--output-format", "stream-json", "--verbose"}
		if job.Resume != "" {
			args = append(args, "--resume", job.Resume)
		}
		return args
	},
	Drive:      driveClaude,
	LocalFiles: []string{".claude/settings.local.json", "CLAUDE.local.md"},
}

// driveClaude reads to the end, since a subagent in the background gives the job another turn and another result.
func driveClaude(job Job, stdin io.WriteCloser, stdout io.Reader) (text string, err error) {
	// If these fail, there is no result either.
	_, _ = io.WriteString(stdin, job.Prompt)
	_ = stdin.Close()
	err = ErrCutShort
	for line := range jsonLines(stdout) {
		var event struct {
			Type, Subtype, Result string
			Errors                []string
			Chat                  string `json:"session_id"`
			Failed                bool   `json:"is_error"`
		}
		_ = json.Unmarshal(line, &event) // Other events use some of these names for other shapes.
		switch {
		case event.Type == "system" && event.Subtype == "init":
			job.Opened(event.Chat)
		case event.Type == "result" && event.Failed:
			err = errors.New(cmp.Or(event.Result, strings.Join(event.Errors, "\n"), event.Subtype))
		case event.Type == "result":
			text, err = event.Result, nil
		}
	}
	return text, err
}

// jsonLines yields the lines that are JSON, however long. A wrapper script may print others.
func jsonLines(r io.Reader) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		lines := bufio.NewReader(r)
		for {
			line, err := lines.ReadBytes('\n')
			if (json.Valid(line) && !yield(line)) || err != nil {
				return
			}
		}
	}
}
