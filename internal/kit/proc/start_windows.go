package proc

import (
	"context"
	"os"
	"os/exec"
	"syscall"
)

// Detach lets a command outlive this process and its process group.
func Detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP, HideWindow: true}
}

// ShellCommand makes a command of a line for the system's shell.
func ShellCommand(ctx context.Context, line string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "cmd")
	// cmd.exe does not undo the quoting that Go gives to arguments.
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd /s /c "` + line + `"`}
	return cmd
}

// Terminate ends a process.
func Terminate(p *os.Process) error { return p.Kill() }

// ExitStatus returns the status that a shell would report.
func ExitStatus(state *os.ProcessState) int { return state.ExitCode() }
