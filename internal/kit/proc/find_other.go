//go:build !linux

package proc

import "github.com/shirou/gopsutil/v4/process"

// Find looks a running process up.
func Find(pid int) (Process, bool) {
	if pid <= 0 {
		return Process{}, false
	}
	p, err := process.NewProcess(int32(pid))
	if err != nil {
		return Process{}, false
	}
	started, err := p.CreateTime()
	if err != nil {
		return Process{}, false
	}
	parent, _ := p.Ppid()
	name, _ := p.Name()
	return Process{PID: pid, Started: started, parent: int(parent), name: name}, true
}

// All lists the running processes.
func All() []Process {
	pids, _ := process.Pids()
	var all []Process
	for _, pid := range pids {
		if p, ok := Find(int(pid)); ok {
			all = append(all, p)
		}
	}
	return all
}

// Dir returns the process's working directory, or "" if it is not known.
func (p Process) Dir() string {
	dir, _ := (&process.Process{Pid: int32(p.PID)}).Cwd()
	return dir
}

// Piped always reports false here. Only the Linux version can inspect another process's standard streams.
func (p Process) Piped() bool { return false }

func arguments(pid int) []string {
	args, _ := (&process.Process{Pid: int32(pid)}).CmdlineSlice()
	return args
}
