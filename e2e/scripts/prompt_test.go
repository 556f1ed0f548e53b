package scripts

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"

	"aboard/internal/client"
	"aboard/internal/wire"
)

// toolCall makes a hook's input from TOOL INPUT [SUBAGENT].
func toolCall(args []string) object {
	in := object{"tool_name": args[0], "tool_input": json.RawMessage(args[1])}
	if len(args) > 2 {
		in["agent_id"] = args[2]
	}
	return in
}

// ask stops at a permission prompt. As in Claude Code, the hook runs beside the dialog and is never ended.
func (c *fakeClient) ask(input object) error {
	handlers, err := c.handlers("permission", "")
	if err != nil {
		return err
	}
	input[c.chatField] = c.chat
	c.addCommonInput(c.dir, input)
	stdin, _ := json.Marshal(input)
	cmd := c.shell(handlers[0].Command)
	cmd.Stdin = bytes.NewReader(stdin)
	ended := make(chan commandResult, 1)
	c.prompts = append(c.prompts, ended)
	go func() {
		var got commandResult
		if err := run(cmd, &got); err != nil {
			got.Failure = err.Error()
		}
		ended <- got
	}()
	return nil
}

// decision waits for the hook of the latest prompt to end, and gives its output.
func (c *fakeClient) decision() commandResult {
	last := len(c.prompts) - 1
	got := <-c.prompts[last]
	c.prompts = c.prompts[:last]
	return got
}

// show writes the status that Claude Code keeps for a running session.
func show(status string) error {
	dir := filepath.Join(os.Getenv("HOME"), ".claude", "sessions")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, strconv.Itoa(os.Getpid())+".json"), []byte(`{"status":"`+status+`"}`), 0o600)
}

// asked NAME waits for a new request of claude-shop to the owner, prints it, and sets a variable to its seq.
func askedCommand(ts *testscript.TestScript, _ bool, args []string) {
	b := ts.Value(boardKey{}).(*board)
	thread := client.Request{Method: http.MethodGet, Path: client.Path("channels", "@claude-shop", "messages")}
	until(ts, "a request for approval", func() bool {
		page, err := client.Do[wire.Page](context.Background(), b.owner, thread)
		if err != nil {
			return false
		}
		for _, m := range page.Messages {
			if m.Flagged && m.Seq > b.lastAsked {
				b.lastAsked = m.Seq
				ts.Setenv(args[0], strconv.FormatInt(m.Seq, 10))
				fmt.Fprintf(ts.Stdout(), "%s\n%s\n", *m.Body, m.Metadata)
				return true
			}
		}
		return false
	})
}

// http METHOD PATH [JSON] calls the board as its owner.
func httpCommand(ts *testscript.TestScript, _ bool, args []string) {
	request := client.Request{Method: args[0], Path: args[1]}
	if len(args) > 2 {
		request.Body = json.RawMessage(args[2])
	}
	_, err := client.Do[object](context.Background(), ts.Value(boardKey{}).(*board).owner, request)
	ts.Check(err)
}

// requestLog has the requests that have passed through a board's proxy.
type requestLog struct {
	mu    sync.Mutex
	lines strings.Builder
}

func (l *requestLog) add(r *http.Request) {
	l.mu.Lock()
	defer l.mu.Unlock()
	fmt.Fprintln(&l.lines, r.Method, r.URL.Path)
}

// requests prints those since it was last run.
func requestsCommand(ts *testscript.TestScript, _ bool, _ []string) {
	l := &ts.Value(boardKey{}).(*board).requests
	l.mu.Lock()
	defer l.mu.Unlock()
	fmt.Fprint(ts.Stdout(), l.lines.String())
	l.lines.Reset()
}
