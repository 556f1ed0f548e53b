// Package proc hides the differences between operating systems in inspecting, starting and stopping processes.
//
// The kit uses [Ancestors] to find the agent client that it runs under, and [Process.WhileAlive] to notice when that
// client exits. A [Process] includes its start time, so a reused pid is not mistaken for the same process.
package proc

import (
	"context"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const maxAncestors = 64

// Process is one run of a program. Its start time tells it from a later one with the same pid.
type Process struct {
	PID     int   `json:"pid"`
	Started int64 `json:"started"`
	parent  int
	name    string
}

// Ancestors yields this process's parent, then its parent, and so on.
func Ancestors() iter.Seq[Process] {
	return func(yield func(Process) bool) {
		pid := os.Getppid()
		for range maxAncestors {
			p, ok := Find(pid)
			if !ok || !yield(p) {
				return
			}
			pid = p.parent
		}
	}
}

// Alive reports whether the process still runs.
func (p Process) Alive() bool {
	now, ok := Find(p.PID)
	return ok && now.Started == p.Started
}

// WhileAlive returns a context that ends soon after the process does. The zero Process never ends it.
func (p Process) WhileAlive(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	if p.PID == 0 {
		return ctx, cancel
	}
	go func() {
		defer cancel()
		for p.Alive() {
			select {
			case <-ctx.Done():
				return
			case <-time.After(500 * time.Millisecond):
			}
		}
	}()
	return ctx, cancel
}

// Named reports whether the process runs a program with one of these names.
func (p Process) Named(names ...string) bool {
	return slices.Contains(names, strings.TrimSuffix(strings.ToLower(filepath.Base(p.name)), ".exe"))
}

// IsShell reports whether the process is a shell.
func (p Process) IsShell() bool {
	return p.Named("sh", "bash", "dash", "ash", "zsh", "ksh", "fish", "nu", "cmd", "powershell", "pwsh")
}

// IsReaper reports whether the process is one that adopts orphans, and so is above nearly every other.
func (p Process) IsReaper() bool {
	return p.Named("init", "systemd", "launchd", "tini", "docker-init", "dumb-init")
}

// IsLauncher reports whether the process exists only to run one command for its parent, as `sh -c` does.
func (p Process) IsLauncher() bool {
	if !p.IsShell() {
		// "aboard" is the shim that some package managers put in front of the real program.
		return p.Named("env", "timeout", "nice", "nohup", "time", "aboard")
	}
	return slices.ContainsFunc(arguments(p.PID), func(arg string) bool {
		flags := []string{"-c", "-lc", "-ic", "-ec", "/c", "-command", "-encodedcommand"}
		return slices.Contains(flags, strings.ToLower(arg))
	})
}

// Program returns the name or the path by which the process was started.
func (p Process) Program() string { return append(arguments(p.PID), "")[0] }

// Runs reports whether the path of the process's program, or of the script that it interprets, has this name in it.
func (p Process) Runs(name string) bool {
	args := slices.DeleteFunc(arguments(p.PID), func(arg string) bool { return strings.HasPrefix(arg, "-") })
	return strings.Contains(strings.Join(args[:min(2, len(args))], " "), name)
}

// HasArgument reports whether the process was started with one of these arguments. A flag may have its =value.
func (p Process) HasArgument(names ...string) bool {
	return slices.ContainsFunc(arguments(p.PID), func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return slices.Contains(names, name)
	})
}
