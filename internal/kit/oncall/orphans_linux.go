package oncall

import "golang.org/x/sys/unix"

// adoptOrphans makes this process the parent of any under it whose own parent ends, so that none can get away.
func adoptOrphans() { _ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }
