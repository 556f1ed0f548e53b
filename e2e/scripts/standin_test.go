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

// outcome is what a stand-in answers an order with.
type outcome struct{ Stdout, Stderr, Failure string }

// player plays an agent's client. It starts only what its client's files in the repository name.
type player struct {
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
}

func standIn() {
	dir, _ := os.Getwd()
	p := &player{contract: contracts[os.Args[1]], name: os.Args[1], dir: dir, chat: rand.Text(), woken: make(chan string, 100)}
	orders, results := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var order []string
		if orders.Decode(&order) != nil {
			_ = p.quit()
			return
		}
		var got outcome
		if err := p.obey(order[0], order[1:], &got); err != nil {
			got.Failure = err.Error()
		}
		_ = results.Encode(got)
	}
}

func (p *player) obey(order string, args []string, got *outcome) error {
	switch order {
	case "start":
		if err := p.connect(); err != nil {
			return err
		}
		return p.fire("start", object{"source": "startup"}, got)
	case "clear":
		p.chat = rand.Text()
		return p.fire("start", object{"source": order}, got)
	case "compact":
		if p.name == "claude" {
			return p.fire("start", object{"source": "compact"}, got)
		}
		return p.fire("compact", object{"trigger": "manual"}, got)
	case "prompt", "stop":
		return p.fire(order, object{}, got)
	case "after-tool":
		return p.fire(order, object{"tool_name": "ls", "tool_input": object{}}, got)
	case "edit":
		return p.fire(order, p.edit(p.dir, args[0]), got)
	case "until":
		for {
			if err := p.obey(args[1], args[2:], got); err != nil || strings.Contains(got.Stdout, args[0]) {
				return err
			}
			time.Sleep(100 * time.Millisecond)
		}
	case "woken":
		got.Stdout = <-p.woken
		return nil
	case "never-woken":
		p.waiters.Wait()
		if len(p.woken) > 0 {
			return errors.New(<-p.woken)
		}
		return nil
	case "tool":
		return p.callTool(args[0], append(args, "{}")[1], got)
	case "sh":
		return run(p.shell(args[0]), got)
	case "quit":
		return p.quit()
	}
	return errors.New("no such order")
}

// env is what a client adds for the processes that it starts.
func (p *player) env() []string {
	env := os.Environ()
	if p.chatVariable != "" {
		env = append(env, p.chatVariable+"="+p.chat)
	}
	if p.name == "claude" {
		env = append(env, "CLAUDE_PID="+strconv.Itoa(os.Getpid()), "CLAUDE_PROJECT_DIR="+p.dir)
	}
	return env
}

func (p *player) shell(line string) *exec.Cmd {
	cmd := exec.Command("sh", "-c", line)
	cmd.Env = p.env()
	return cmd
}

func run(cmd *exec.Cmd, got *outcome) error {
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	got.Stdout, got.Stderr = stdout.String(), got.Stderr+stderr.String()
	return err
}

// fire runs the hooks of a moment, and prints what the client would make of their output.
func (p *player) fire(moment string, input object, got *outcome) error {
	input[p.chatField] = p.chat
	p.describe(p.dir, input)
	stdin, _ := json.Marshal(input)
	tool, _ := input["tool_name"].(string)
	handlers, err := p.handlers(moment, tool)
	var background []handler
	for _, h := range handlers {
		if h.AsyncRewake {
			background = append(background, h)
			continue
		}
		cmd := p.shell(h.Command)
		cmd.Stdin = bytes.NewReader(stdin)
		if err = run(cmd, got); err == nil && got.Stdout != "" {
			got.Stdout, err = p.understand(moment, got.Stdout)
		}
	}
	for _, h := range background {
		err = errors.Join(err, p.rewake(h, stdin))
	}
	return err
}

func (p *player) rewake(h handler, stdin []byte) error {
	var stderr strings.Builder
	cmd := p.shell("exec " + h.Command)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(stdin), &stderr
	if err := cmd.Start(); err != nil {
		return err
	}
	p.background = append(p.background, cmd)
	p.waiters.Go(func() {
		if _ = cmd.Wait(); cmd.ProcessState.ExitCode() == 2 {
			p.woken <- stderr.String()
		}
	})
	return nil
}

func (p *player) connect() error {
	words, err := p.server()
	if err != nil {
		return err
	}
	for i := range words {
		words[i] = strings.ReplaceAll(words[i], "${workspaceFolder}", p.dir)
	}
	p.bridge = exec.Command(words[0], words[1:]...)
	if p.editor {
		p.bridge.Dir = os.Getenv("HOME")
	}
	if p.name == "claude" {
		p.bridge.Env = p.env()
	}
	p.toBridge, _ = p.bridge.StdinPipe()
	stdout, _ := p.bridge.StdoutPipe()
	p.fromBridge = json.NewDecoder(stdout)
	if err := p.bridge.Start(); err != nil {
		return err
	}
	_, err = p.request("initialize", object{"protocolVersion": "2025-06-18", "capabilities": object{}, "clientInfo": object{"name": p.name, "version": "1"}})
	return err
}

type toolResult struct {
	IsError bool
	Content []struct{ Text string }
}

func (p *player) request(method string, params object) (toolResult, error) {
	p.calls++
	var answer struct {
		ID     int
		Result toolResult
		Error  json.RawMessage
	}
	err := json.NewEncoder(p.toBridge).Encode(object{"jsonrpc": "2.0", "id": p.calls, "method": method, "params": params})
	for err == nil && answer.ID != p.calls {
		err = p.fromBridge.Decode(&answer)
	}
	if answer.Error != nil {
		err = fmt.Errorf("%s: %s", method, answer.Error)
	}
	return answer.Result, err
}

func (p *player) callTool(name, arguments string, got *outcome) error {
	params := object{"name": name, "arguments": json.RawMessage(arguments)}
	if p.metaField != "" {
		params["_meta"] = object{p.metaField: p.chat}
	}
	result, err := p.request("tools/call", params)
	for _, block := range result.Content {
		got.Stdout += block.Text + "\n"
	}
	if result.IsError {
		return errors.New("the tool gave an error")
	}
	return err
}

func (p *player) quit() error {
	for _, cmd := range p.background {
		_ = cmd.Process.Signal(syscall.SIGTERM)
	}
	p.waiters.Wait()
	if p.bridge == nil || p.bridge.ProcessState != nil {
		return nil
	}
	// With this, nothing is left behind to wait for the end of the session and then write to the test's directory.
	end := p.shell("aboard hook " + p.name + " session-end")
	end.Stdin = strings.NewReader(`{"reason": "user_exit", "session_id": "` + p.chat + `"}`)
	return errors.Join(end.Run(), p.toBridge.Close(), p.bridge.Wait())
}
