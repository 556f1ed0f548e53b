package binary

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"time"
)

// timeout bounds a start or a stop. It is generous, so that a loaded machine does not reach it.
const timeout = 90 * time.Second

// Process is a child process whose output is captured. Its methods are safe for concurrent use.
type Process struct {
	Stdout, Stderr Output

	cmd    *exec.Cmd
	exited chan struct{}
}

// Start starts the command and captures its output. The caller must call [Process.Stop].
func Start(cmd *exec.Cmd) (*Process, error) {
	p := &Process{cmd: cmd, exited: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = &p.Stdout, &p.Stderr
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = cmd.Wait() // ProcessState has the outcome.
		close(p.exited)
	}()
	return p, nil
}

// Pid returns the process id.
func (p *Process) Pid() int { return p.cmd.Process.Pid }

// WaitFor polls until ready returns true. If the process exits or time runs out first,
// the error includes what the process printed.
func (p *Process) WaitFor(ctx context.Context, ready func() bool) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for !ready() {
		select {
		case <-p.exited:
			return fmt.Errorf("%s exited early (%v):\n%s%s", p.cmd.Path, p.cmd.ProcessState, &p.Stdout, &p.Stderr)
		case <-ctx.Done():
			return fmt.Errorf("%s is not ready: %w\n%s%s", p.cmd.Path, ctx.Err(), &p.Stdout, &p.Stderr)
		case <-time.After(10 * time.Millisecond):
		}
	}
	return nil
}

// Stop sends the signal, waits for the process to exit and returns its exit code, which is -1 if a signal
// ended it. A process that does not exit in time is killed. Stop may be called more than once.
func (p *Process) Stop(signal os.Signal) int {
	if p.cmd.Process.Signal(signal) != nil {
		_ = p.cmd.Process.Kill() // It has exited already, or this system lacks the signal.
	}
	kill := time.AfterFunc(timeout, func() { _ = p.cmd.Process.Kill() })
	defer kill.Stop()
	<-p.exited
	return p.cmd.ProcessState.ExitCode()
}

// Output is what a process has printed so far. It is safe for concurrent use.
type Output struct {
	mu   sync.Mutex
	text strings.Builder
}

func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *Output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// Find returns the first group of the pattern's first match, or "".
func (o *Output) Find(pattern *regexp.Regexp) string {
	if match := pattern.FindStringSubmatch(o.String()); match != nil {
		return match[1]
	}
	return ""
}
