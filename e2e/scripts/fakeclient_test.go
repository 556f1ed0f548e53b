package scripts

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

type object = map[string]any

// commandResult is a fake client's reply to a command.
type commandResult struct{ Stdout, Stderr, Failure string }

// fakeClient imitates an agent's client. It starts only the programs that the client's config files in the repository
// name.
type fakeClient struct {
	contract
	name, dir, chat string
	bridge          *exec.Cmd
	toBridge        io.WriteCloser
	fromBridge      *json.Decoder
	calls           int
	background      []*exec.Cmd
	waiters         sync.WaitGroup
	// woken has the text of each background hook that wakes it.
	woken chan string
	// prompts has the result of each permission hook that `decision` has not given yet.
	prompts []chan commandResult
}

func fakeClientMain() {
	dir, _ := os.Getwd()
	c := &fakeClient{
		contract: contracts[os.Args[1]], name: os.Args[1], dir: dir, chat: rand.Text(), woken: make(chan string, 100),
	}
	commands, results := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var command []string
		if commands.Decode(&command) != nil {
			_ = c.quit()
			return
		}
		var got commandResult
		if err := c.execute(command[0], command[1:], &got); err != nil {
			got.Failure = err.Error()
		}
		_ = results.Encode(got)
	}
}

func (c *fakeClient) execute(command string, args []string, got *commandResult) error {
	switch command {
	case "start":
		if err := c.connect(); err != nil {
			return err
		}
		return c.runHooks("start", object{"source": "startup"}, got)
	case "resume":
		c.chat = args[1]
		if err := c.connect(); err != nil {
			return err
		}
		return c.runHooks("start", object{"source": command}, got)
	case "connect":
		return c.connect()
	case "subagent":
		in := object{"agent_id": "sub", "tool_name": "mcp__aboard__" + args[0], "tool_input": json.RawMessage(args[1])}
		if err := c.runHooks("edit", in, got); err != nil {
			return err
		}
		return errors.Join(c.callTool(args[0], args[1], got), c.runHooks("after-tool", in, new(commandResult)))
	case "clear":
		c.chat = rand.Text()
		return c.runHooks("start", object{"source": command}, got)
	case "compact":
		if c.name == "claude" {
			return c.runHooks("start", object{"source": "compact"}, got)
		}
		return c.runHooks("compact", object{"trigger": "manual"}, got)
	case "prompt", "stop":
		return c.runHooks(command, object{}, got)
	case "after-tool":
		return c.runHooks(command, object{"tool_name": "ls", "tool_input": object{}}, got)
	case "edit":
		return c.runHooks(command, c.edit(c.dir, args[0]), got)
	case "ran":
		return c.runHooks("after-tool", toolCall(args), got)
	case "failed":
		in := toolCall(args)
		in["tool_response"] = object{"error": object{"message": "It failed"}}
		return c.runHooks("after-tool", in, got)
	case "ask":
		return c.ask(toolCall(args))
	case "decision":
		*got = c.decision()
		return nil
	case "show":
		return show(args[0])
	case "until":
		for {
			if err := c.execute(args[1], args[2:], got); err != nil || strings.Contains(got.Stdout, args[0]) {
				return err
			}
			time.Sleep(100 * time.Millisecond)
		}
	case "woken":
		got.Stdout = <-c.woken
		return nil
	case "take-wake":
		if len(c.woken) > 0 {
			got.Stdout = <-c.woken
		}
		return nil
	case "never-woken":
		c.waiters.Wait()
		if len(c.woken) > 0 {
			return errors.New(<-c.woken)
		}
		return nil
	case "tool":
		return c.callTool(args[0], append(args, "{}")[1], got)
	case "sh":
		return run(c.shell(args[0]), got)
	case "kill-children":
		c.killChildren()
		return nil
	case "quit":
		return c.quit()
	}
	return errors.New("no such command")
}

// env is what a client adds for the processes that it starts.
func (c *fakeClient) env() []string {
	env := os.Environ()
	if c.chatVariable != "" {
		env = append(env, c.chatVariable+"="+c.chat)
	}
	if c.name == "claude" {
		env = append(env, "CLAUDE_PID="+strconv.Itoa(os.Getpid()), "CLAUDE_PROJECT_DIR="+c.dir)
	}
	return env
}

func (c *fakeClient) shell(line string) *exec.Cmd {
	cmd := exec.Command("sh", "-c", line)
	cmd.Env = c.env()
	return cmd
}

func run(cmd *exec.Cmd, got *commandResult) error {
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	got.Stdout, got.Stderr = stdout.String(), got.Stderr+stderr.String()
	return err
}

// runHooks runs the hooks for an event, and returns in got the text that the client would take from their output.
func (c *fakeClient) runHooks(event string, input object, got *commandResult) error {
	input[c.chatField] = c.chat
	c.addCommonInput(c.dir, input)
	stdin, _ := json.Marshal(input)
	tool, _ := input["tool_name"].(string)
	handlers, err := c.handlers(event, tool)
	var background []handler
	for _, h := range handlers {
		if h.AsyncRewake {
			background = append(background, h)
			continue
		}
		cmd := c.shell(h.Command)
		cmd.Stdin = bytes.NewReader(stdin)
		if err = run(cmd, got); err == nil && got.Stdout != "" {
			got.Stdout, err = c.parseHookOutput(event, got.Stdout)
		}
	}
	for _, h := range background {
		err = errors.Join(err, c.rewake(h, stdin))
	}
	return err
}

func (c *fakeClient) rewake(h handler, stdin []byte) error {
	var stderr strings.Builder
	cmd := c.shell("exec " + h.Command)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(stdin), &stderr
	if err := cmd.Start(); err != nil {
		return err
	}
	c.background = append(c.background, cmd)
	c.waiters.Go(func() {
		if _ = cmd.Wait(); cmd.ProcessState.ExitCode() == 2 {
			c.woken <- stderr.String()
		}
	})
	return nil
}

func (c *fakeClient) connect() error {
	words, err := c.server()
	if err != nil {
		return err
	}
	for i := range words {
		words[i] = strings.ReplaceAll(words[i], "${workspaceFolder}", c.dir)
	}
	c.bridge = exec.Command(words[0], words[1:]...)
	if c.editor {
		c.bridge.Dir = os.Getenv("HOME")
	}
	if c.name == "claude" {
		c.bridge.Env = c.env()
	}
	c.toBridge, _ = c.bridge.StdinPipe()
	stdout, _ := c.bridge.StdoutPipe()
	c.fromBridge = json.NewDecoder(stdout)
	if err := c.bridge.Start(); err != nil {
		return err
	}
	_, err = c.request("initialize", object{
		"protocolVersion": "2025-06-18", "capabilities": object{}, "clientInfo": object{"name": c.name, "version": "1"},
	})
	return err
}

type toolResult struct {
	IsError bool
	Content []struct{ Text string }
}

func (c *fakeClient) request(method string, params object) (toolResult, error) {
	c.calls++
	var answer struct {
		ID     int
		Result toolResult
		Error  json.RawMessage
	}
	err := json.NewEncoder(c.toBridge).Encode(object{
		"jsonrpc": "2.0", "id": c.calls, "method": method, "params": params,
	})
	for err == nil && answer.ID != c.calls {
		err = c.fromBridge.Decode(&answer)
	}
	if answer.Error != nil {
		err = fmt.Errorf("%s: %s", method, answer.Error)
	}
	return answer.Result, err
}

func (c *fakeClient) callTool(name, arguments string, got *commandResult) error {
	params := object{"name": name, "arguments": json.RawMessage(arguments)}
	if c.metaField != "" {
		params["_meta"] = object{c.metaField: c.chat}
	}
	result, err := c.request("tools/call", params)
	for _, block := range result.Content {
		got.Stdout += block.Text + "\n"
	}
	if result.IsError {
		return errors.New("the tool gave an error")
	}
	return err
}

func (c *fakeClient) killChildren() {
	for _, cmd := range append(c.background, c.bridge) {
		_ = cmd.Process.Kill()
	}
	c.waiters.Wait()
	_ = c.bridge.Wait()
}

func (c *fakeClient) quit() error {
	for _, cmd := range c.background {
		_ = cmd.Process.Signal(syscall.SIGTERM)
	}
	c.waiters.Wait()
	if c.bridge == nil || c.bridge.ProcessState != nil {
		return nil
	}
	// End the session now, or a background process would wait for its end and then write to the test's directory.
	end := c.shell("aboard hook " + c.name + " session-end")
	end.Stdin = strings.NewReader(`{"reason": "user_exit", "session_id": "` + c.chat + `"}`)
	return errors.Join(end.Run(), c.toBridge.Close(), c.bridge.Wait())
}
