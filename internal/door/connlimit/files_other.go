//go:build !unix

package connlimit

// OpenFileLimit is how many files the process can have open. Windows sets no limit that matters.
func OpenFileLimit() int { return 1 << 20 }
