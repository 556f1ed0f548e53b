package proc

import (
	"os"
	"strings"
)

// ThisMachine returns the machine of this process.
func ThisMachine() Machine {
	read := func(file string) string {
		content, _ := os.ReadFile(file)
		return strings.TrimSpace(string(content))
	}
	// Two hosts may have one name, and two that were made from one image may have one id.
	name, _ := os.Hostname()
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	return Machine{
		Host: name + " " + read("/etc/machine-id"), Boot: read("/proc/sys/kernel/random/boot_id"), Namespace: namespace,
	}
}
