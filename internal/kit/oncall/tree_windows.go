package oncall

import (
	"context"
	"errors"
	"os/exec"
	"unsafe"

	"golang.org/x/sys/windows"

	"aboard/internal/kit/proc"
)

// treeCommand returns the command that runs a client.
func treeCommand(args []string) (*exec.Cmd, error) {
	cmd := exec.Command(args[0], args[1:]...) //nolint:noctx // It is ended together with all that it starts.
	proc.Detach(cmd)
	return cmd, nil
}

// startTree starts a command in a job, whose processes Windows ends at stop, or when the runner ends in any way.
func startTree(cmd *exec.Cmd) (stop func(), err error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, errors.Join(err, windows.CloseHandle(job))
	}
	var assignErr error
	err = cmd.Process.WithHandle(func(process uintptr) {
		assignErr = windows.AssignProcessToJobObject(job, windows.Handle(process))
	})
	if err := errors.Join(err, assignErr); err != nil {
		return nil, errors.Join(err, cmd.Process.Kill(), windows.CloseHandle(job))
	}
	return func() { _ = windows.CloseHandle(job) }, nil
}

// Keep is not needed here, since a job does the keeper's work.
func Keep(context.Context, []string) (int, error) { return 0, errors.ErrUnsupported }
