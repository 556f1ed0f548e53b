package db

// Queued counts the writes that wait.
func (d *DB) Queued() (n int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, queue := range d.queues {
		n += queue.size
	}
	return n
}
