package oncall

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"aboard/internal/kit/render"
)

const (
	// exitGrace is how long a client has to exit by itself, and then again once it has been asked to.
	exitGrace = 3 * time.Second
	maxStderr = 64 << 10
)

// KeeperFlag is the flag of `aboard run` that has it call [Keep].
const KeeperFlag = "keeper"

// child is a client's process, with all that it starts.
type child struct {
	stdin  io.WriteCloser
	stdout *os.File
	cmd    *exec.Cmd
	stderr tail
	// stop ends them all.
	stop   func()
	exited chan struct{}
}

// startChild starts a client, which is stopped when ctx ends.
func startChild(ctx context.Context, args []string, dir string, env []string) (*child, error) {
	cmd, err := treeCommand(args)
	if err != nil {
		return nil, err
	}
	// Wait would close a pipe from StdoutPipe before the last of the output had been read.
	stdout, output, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer output.Close()
	c := &child{stdout: stdout, cmd: cmd, exited: make(chan struct{})}
	// Some clients believe PWD before their real working directory.
	cmd.Dir, cmd.Env = dir, slices.Concat(env, []string{"PWD=" + dir})
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = output, &c.stderr, exitGrace
	var stop func()
	if c.stdin, err = cmd.StdinPipe(); err == nil {
		stop, err = startTree(cmd)
	}
	if err != nil {
		return nil, errors.Join(err, stdout.Close())
	}
	c.stop = sync.OnceFunc(stop)
	go func() {
		defer context.AfterFunc(ctx, c.stop)()
		_ = cmd.Wait() // Its state is in cmd.
		c.stop()
		close(c.exited)
		// A process that has got away must not keep the reader waiting.
		time.AfterFunc(exitGrace, func() { _ = stdout.Close() })
	}()
	return c, nil
}

// finish ends the client, and returns what there is to say about a failure: its exit status and its last complaints.
func (c *child) finish() string {
	_ = c.stdin.Close()
	go func() { _, _ = io.Copy(io.Discard, c.stdout) }()
	status := ""
	select {
	case <-c.exited:
		status = render.If(!c.cmd.ProcessState.Success(), c.cmd.ProcessState.String())
	case <-time.After(exitGrace):
		c.stop()
		<-c.exited
	}
	colours := regexp.MustCompile("\x1b\\[[0-9;]*m")
	return render.Lines(status, strings.TrimSpace(colours.ReplaceAllString(string(c.stderr), "")))
}

// tail keeps the last lines that are written to it. It drops whole lines, since half a credential would not be masked.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	if *t = append(*t, p...); len(*t) > maxStderr {
		_, *t, _ = bytes.Cut((*t)[len(*t)-maxStderr/2:], []byte("\n"))
	}
	return len(p), nil
}
