//go:build unix && !linux

package oncall

// adoptOrphans does nothing here, so a process that has left both its parent and its group gets away.
func adoptOrphans() {}
