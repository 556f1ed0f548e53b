//go:build unix

package oncall

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"aboard/internal/kit/proc"
)

// A runner that is killed can stop nothing. So each client runs under a keeper, which is this program again. The keeper
// reads a pipe that only the runner has open, and ends the client's processes when that closes.

// treeCommand returns the command that runs a client under a keeper.
func treeCommand(args []string) (*exec.Cmd, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	//nolint:noctx // Killing the keeper would leave its client running.
	cmd := exec.Command(self, append([]string{"run", "--" + KeeperFlag, "--"}, args...)...)
	proc.Detach(cmd)
	return cmd, nil
}

// startTree starts such a command. Stop has it end all of its processes.
func startTree(cmd *exec.Cmd) (stop func(), err error) {
	theirs, ours, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	cmd.ExtraFiles = []*os.File{theirs}
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(err, ours.Close())
	}
	return func() { _ = ours.Close() }, nil
}

// Keep is the keeper. It runs a client until either that or the runner ends, and returns the client's exit status.
func Keep(ctx context.Context, args []string) (int, error) {
	const runnerPipe = 3
	syscall.CloseOnExec(runnerPipe)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		defer cancel()
		_, _ = io.Copy(io.Discard, os.NewFile(runnerPipe, "runner"))
	}()
	adoptOrphans()
	cmd := exec.Command(args[0], args[1:]...) //nolint:noctx // It is ended together with all that it starts.
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	defer endTree(cmd.Process.Pid)
	exited := make(chan int, 1)
	go reap(cmd.Process.Pid, exited)
	select {
	case status := <-exited:
		return status, nil
	case <-ctx.Done():
		return 128 + int(syscall.SIGTERM), nil
	}
}

// reap collects every child, adopted or not, and sends the client's exit status as a shell would give it.
func reap(client int, exited chan<- int) {
	for {
		var status syscall.WaitStatus
		switch pid, err := syscall.Wait4(-1, &status, 0, nil); {
		case errors.Is(err, syscall.ECHILD):
			return
		case pid == client && status.Signaled():
			exited <- 128 + int(status.Signal())
		case pid == client:
			exited <- status.ExitStatus()
		}
	}
}

// endTree asks the processes under this one and in the client's group to end, and kills those that do not.
func endTree(group int) {
	// They are remembered, since on some systems one whose parent has ended is no longer under this one.
	left := proc.Descendants(os.Getpid())
	send := func(signal syscall.Signal) {
		_ = syscall.Kill(-group, signal)
		for _, p := range left {
			if in, err := syscall.Getpgid(p.PID); err == nil && in != group {
				_ = syscall.Kill(p.PID, signal)
			}
		}
	}
	send(syscall.SIGTERM)
	// One that belongs to another user cannot be killed, so this has to give up at some point.
	for began := time.Now(); len(left) > 0 && time.Since(began) < 3*exitGrace; {
		if time.Since(began) > exitGrace {
			send(syscall.SIGKILL)
		}
		time.Sleep(50 * time.Millisecond)
		left = slices.DeleteFunc(left, func(p proc.Process) bool { return !p.Alive() })
		for _, p := range proc.Descendants(os.Getpid()) {
			if !slices.ContainsFunc(left, func(known proc.Process) bool { return known.PID == p.PID }) {
				left = append(left, p)
			}
		}
	}
	send(syscall.SIGKILL)
}
