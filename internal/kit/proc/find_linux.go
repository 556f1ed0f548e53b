package proc

import (
	"os"
	"slices"
	"strconv"
	"strings"
)

// Find looks a running process up. Its start is kept in ticks since boot: as
// a time of day it would shift whenever the clock is set or a laptop wakes.
func Find(pid int) (Process, bool) {
	content, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	stat := string(content)
	open := strings.IndexByte(stat, '(')
	end := strings.LastIndexByte(stat, ')')
	if err != nil || open < 0 || end < open {
		return Process{}, false
	}
	const state, parent, started = 0, 1, 19
	fields := strings.Fields(stat[end+1:])
	if len(fields) <= started || fields[state] == "Z" {
		return Process{}, false
	}
	p := Process{PID: pid, name: stat[open+1 : end]}
	p.parent, _ = strconv.Atoi(fields[parent])
	p.Started, _ = strconv.ParseInt(fields[started], 10, 64)
	return p, true
}

// All lists the running processes.
func All() []Process {
	entries, _ := os.ReadDir("/proc")
	var all []Process
	for _, entry := range entries {
		pid, _ := strconv.Atoi(entry.Name())
		if p, ok := Find(pid); ok {
			all = append(all, p)
		}
	}
	return all
}

// Dir returns the process's working directory, or "" if it is not known.
func (p Process) Dir() string {
	dir, _ := os.Readlink("/proc/" + strconv.Itoa(p.PID) + "/cwd")
	return dir
}

// Piped reports whether the process is known to have something other than a terminal as its input or output.
func (p Process) Piped() bool {
	return slices.ContainsFunc([]string{"0", "1"}, func(fd string) bool {
		file, err := os.Readlink("/proc/" + strconv.Itoa(p.PID) + "/fd/" + fd)
		return err == nil && (file == os.DevNull || !strings.HasPrefix(file, "/dev/"))
	})
}

func arguments(pid int) []string {
	content, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/cmdline")
	return strings.Split(string(content), "\x00")
}
