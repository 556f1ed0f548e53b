//go:build unix

package connlimit

import "syscall"

// OpenFileLimit is how many files the process can have open. Go has already raised it as far as the system allows.
func OpenFileLimit() int {
	const ceiling = 1 << 20
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil || limit.Cur > ceiling {
		return ceiling
	}
	return int(limit.Cur)
}
