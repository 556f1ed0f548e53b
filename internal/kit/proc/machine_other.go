//go:build !linux

package proc

import "os"

// ThisMachine returns the machine of this process. Here a process's start is a time of day, so no reboot repeats it.
func ThisMachine() Machine {
	name, _ := os.Hostname()
	return Machine{Host: name}
}
