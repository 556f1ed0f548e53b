package main

import "time"

const idleConnections, openFileLimit = 300, 256

// holdConnections opens more connections than the server has files for, and sends nothing on them.
func (b *bench) holdConnections(f *fixture, heavy *heavyCaller) error {
	for range idleConnections {
		if err := heavy.count(b.newRawClient(f.node).connect()); err != nil {
			return err
		}
	}
	return b.sleep(time.Until(heavy.end))
}
